// AddV2 on four floats, looped through TensorFlow's C API with one op that is reset for each call.
// Takes the library's path, and answers each "row count" on standard input with seconds per call.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define IMPORT(result, name, ...) result (*name)(__VA_ARGS__) = dlsym(library, #name)

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!library) return 1;
  IMPORT(void *, TF_NewStatus, void);
  IMPORT(int, TF_GetCode, void *);
  IMPORT(void *, TF_AllocateTensor, int, const int64_t *, int, size_t);
  IMPORT(void *, TF_TensorData, void *);
  IMPORT(void *, TFE_NewContextOptions, void);
  IMPORT(void *, TFE_NewContext, void *, void *);
  IMPORT(void *, TFE_NewTensorHandle, void *, void *);
  IMPORT(void *, TFE_NewOp, void *, const char *, void *);
  IMPORT(void, TFE_OpReset, void *, const char *, const char *, void *);
  IMPORT(void, TFE_OpAddInput, void *, void *, void *);
  IMPORT(void, TFE_Execute, void *, void **, int *, void *);
  IMPORT(void, TFE_DeleteTensorHandle, void *);

  const float values[] = {1, 2, 3, 4};
  const int64_t length = 4;
  void *status = TF_NewStatus();
  void *tensor = TF_AllocateTensor(1, &length, 1, sizeof values);
  memcpy(TF_TensorData(tensor), values, sizeof values);
  void *input = TFE_NewTensorHandle(tensor, status);
  void *op = TFE_NewOp(TFE_NewContext(TFE_NewContextOptions(), status), "AddV2", status);

  for (long count; scanf("%*s %ld", &count) == 1; fflush(stdout)) {
    double started = now();
    for (long index = 0; index < count; index++) {
      void *output;
      int outputs = 1;
      TFE_OpReset(op, "AddV2", NULL, status);
      TFE_OpAddInput(op, input, status);
      TFE_OpAddInput(op, input, status);
      TFE_Execute(op, &output, &outputs, status);
      if (TF_GetCode(status) != 0) return 1;
      TFE_DeleteTensorHandle(output);
    }
    printf("%e\n", (now() - started) / count);
  }
  return 0;
}
