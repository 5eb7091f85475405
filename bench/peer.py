"""Python TensorFlow's side of rows/. Answers each "row count" on standard input with seconds per call."""

import contextlib
import functools
import itertools
import os
import random
import sys
import tempfile
import timeit

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter


def four():
    return tf.constant([1.0, 2.0, 3.0, 4.0])


def add():
    a, b = four(), four()
    return lambda: a + b


def add_function():
    a, b = four(), four()
    return lambda: tf.add(a, b)


def scale():
    t = four()
    return lambda: t * 2


def index():
    t = tf.random.uniform([100, 4])
    return lambda: t[7]


def constant():
    values = [random.random() for _ in range(4)]
    return lambda: tf.constant(values)


def dot():
    a, b = tf.random.uniform([384]), tf.random.uniform([384])
    return lambda: float(tf.reduce_sum(a * b))


def tensordot():
    a, b = tf.random.uniform([384]), tf.random.uniform([384])
    return lambda: float(tf.tensordot(a, b, 1))


def kernel():
    t = four()
    return lambda: tf.tanh(t)


def matmul():
    a, b = tf.random.uniform([1024, 1024]), tf.random.uniform([1024, 1024])
    return lambda: tf.matmul(a, b)


def from_array():
    values = [random.random() for _ in range(1_000_000)]
    return lambda: tf.constant(values)


def to_array():
    t = tf.random.uniform([1_000_000])
    return lambda: t.numpy().tolist()


def function():
    traced, x = tf.function(lambda x: tf.tanh(x * x + x), autograph=False), four()
    return lambda: traced(x)


def three_ops():
    x = four()
    return lambda: tf.tanh(x * x + x)


def tape_step():
    variables = [tf.Variable(tf.random.normal(shape, stddev=0.05)) for shape in ([784, 128], [128], [128, 10], [10])]
    images, labels = tf.random.uniform([32, 784]), tf.random.uniform([32], maxval=10, dtype=tf.int32)

    def step():
        w1, b1, w2, b2 = variables
        with tf.GradientTape() as tape:
            logits = tf.matmul(tf.nn.relu(tf.matmul(images, w1) + b1), w2) + b2
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        for variable, gradient in zip(variables, tape.gradient(loss, variables)):
            variable.assign_sub(gradient * 0.01)

    return step


def prediction(path, inputs):
    model = tf.saved_model.load(os.path.join(os.environ["MODELS"], path))
    dtypes = {key: spec.dtype for key, spec in model.signatures["serving_default"].structured_input_signature[1].items()}

    def predict():
        outputs = model.signatures["serving_default"](**{key: tf.constant(inputs[key], dtypes[key]) for key in inputs})
        return {key: output.numpy().tolist() for key, output in outputs.items()}

    return predict


def tabular():
    return prediction("tabular", {"amounts": [[1.0, 2.0, 3.0, 4.0]], "plan": [[1]], "trial": [[True]]})


def record():
    """A FeatureSpace inside an exported model. It cannot fill gaps, so the record has none."""
    numbers, words = ["age", "fare", "siblings", "parents"], {"sex": 2, "cabin": 3, "port": 3}
    columns = {name: np.random.rand(100).astype("float32") for name in numbers}
    columns |= {name: [f"{name}{row % count}" for row in range(100)] for name, count in words.items()}
    space = keras.utils.FeatureSpace({name: "string_categorical" if name in words else "float_normalized" for name in columns})
    with contextlib.redirect_stdout(sys.stderr):  # Its layers draw progress bars whatever `verbose` says.
        space.adapt(tf.data.Dataset.from_tensor_slices(columns).batch(100), verbose=0)
    hidden = keras.layers.Dense(16, "relu")(space.get_encoded_features())
    with tempfile.TemporaryDirectory() as folder:
        keras.Model(space.get_inputs(), keras.layers.Dense(1, "sigmoid")(hidden)).export(folder, verbose=False)
        model = tf.saved_model.load(folder)
    row = {"age": 31.0, "fare": 7.25, "siblings": 1.0, "parents": 0.0, "sex": "sex1", "cabin": "cabin2", "port": "port0"}

    def predict():
        outputs = model.signatures["serving_default"](**{key: tf.constant([[value]]) for key, value in row.items()})
        return [{key: output.numpy().item() for key, output in outputs.items()}]

    return predict


def mobilenet():
    return prediction("mobilenet", {"images": np.random.rand(1, 224, 224, 3).tolist()})


mobilenet_onednn = mobilenet


def lite(path, values, threads):
    interpreter = Interpreter(os.path.join(os.environ["MODELS"], path), num_threads=threads)
    interpreter.allocate_tensors()
    (given,), (wanted,) = interpreter.get_input_details(), interpreter.get_output_details()

    def predict():
        interpreter.set_tensor(given["index"], np.array(values, given["dtype"]))
        interpreter.invoke()
        return interpreter.get_tensor(wanted["index"]).tolist()

    return predict


def lite_mobilenet():
    return lite("mobilenet_uint8.tflite", np.random.randint(0, 256, (1, 224, 224, 3)).tolist(), min(os.cpu_count(), 4))


def lite_tiny():
    return lite("tiny_int8.tflite", [[7]], threads=1)


def epoch(samples, layers, **options):
    model = keras.Sequential([keras.Input((28, 28, 1)), *layers, keras.layers.Dense(10, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"], **options)
    data = np.random.rand(samples, 28, 28, 1).astype("float32"), np.random.randint(0, 10, samples, "int32")
    return lambda: model.fit(*data, verbose=0)


def big_embedding(samples, **options):
    layers = [keras.layers.Embedding(1_000_000, 64), keras.layers.GlobalAveragePooling1D(), keras.layers.Dense(1)]
    model = keras.Sequential([keras.Input((20,), dtype="int32"), *layers])
    model.compile("sgd", "mse", **options)
    return model, np.random.randint(0, 1_000_000, (samples, 20), "int32"), np.random.rand(samples, 1).astype("float32")


def embedding_step(**options):
    model, *data = big_embedding(32, **options)
    return lambda: model.train_on_batch(*data)


def embedding_steps():
    """Keras's quickest settings. XLA, which is off by default on a CPU, rewrites the dense update as a scatter."""
    model, *data = big_embedding(3200, jit_compile=True, steps_per_execution=100)
    return lambda: model.fit(*data, verbose=0)


def dense_epoch(**options):
    return epoch(60_000, [keras.layers.Flatten(), keras.layers.Dense(128, "relu"), keras.layers.Dropout(0.2)], **options)


def convnet_epoch(**options):
    blocks = [[keras.layers.Conv2D(count, 3, activation="relu"), keras.layers.MaxPooling2D()] for count in (16, 32)]
    return epoch(3200, [*sum(blocks, []), keras.layers.Flatten()], **options)


def training_step(model, inputs, **options):
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True), **options)
    labels, turns = np.random.randint(0, 10, 32, "int32"), itertools.cycle(inputs)
    return lambda: model.train_on_batch(next(turns), labels)


def lstm_step(lengths=(200,), **options):
    model = keras.Sequential([keras.Input((None, 32)), keras.layers.LSTM(64), keras.layers.Dense(10)])
    return training_step(model, [tf.random.uniform([32, length, 32]) for length in lengths], **options)


def lstm_lengths():
    return lstm_step([150 + turn * 37 % 101 for turn in range(101)])


def convnet_step():
    blocks = [[keras.layers.Conv2D(count, 3, activation="relu"), keras.layers.MaxPooling2D()] for count in (32, 64)]
    model = keras.Sequential([keras.Input((28, 28, 1)), *sum(blocks, []), keras.layers.Flatten(), keras.layers.Dense(10)])
    return training_step(model, [tf.random.uniform([32, 28, 28, 1])])


def transformer_step(**options):
    layers = keras.layers
    tokens = keras.Input((64,), dtype="int32")
    x = layers.Embedding(1000, 64)(tokens)
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 16)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(64)(layers.Dense(256, "relu")(x)))
    logits = layers.Dense(10)(layers.GlobalAveragePooling1D()(x))
    batch = tf.random.uniform([32, 64], maxval=1000, dtype=tf.int32)
    return training_step(keras.Model(tokens, logits), [batch], **options)


# For each work, the quickest of XLA, several steps at once, and both. The convnet's single step gains from neither.
embedding_step_tuned = functools.partial(embedding_step, jit_compile=True)
dense_epoch_tuned = functools.partial(dense_epoch, steps_per_execution=125)
convnet_epoch_tuned = functools.partial(convnet_epoch, steps_per_execution=100)
lstm_step_tuned = functools.partial(lstm_step, jit_compile=True)
transformer_xla = functools.partial(transformer_step, jit_compile=True)


def csv(**options):
    """The file of rows/csv.rb. Python guesses the types from 100 rows, and the gem from all."""
    file = tempfile.NamedTemporaryFile("w", suffix=".csv")
    file.write("id,age,income,score,plan,city,note,churned\n")
    for n in range(100_000):
        age = "" if n % 10 == 0 else 18 + n % 60
        plan = ("free", "pro", "team")[n % 3]
        file.write(f'{n},{age},{n * 37 % 90_000}.25,0.{n * 7919 % 10_000},{plan},City {n % 500},"Called, twice",{n % 2}\n')
    file.flush()

    def read():
        settings = {"label_name": "churned", "num_epochs": 1, "shuffle": False, **options}
        for _ in tf.data.experimental.make_csv_dataset(file.name, 256, **settings):
            pass

    return read


def csv_shuffled():
    return csv(shuffle=True, shuffle_buffer_size=10_000)


@functools.cache
def prepared(row):
    return globals()[row]()


for line in sys.stdin:
    row, count = line.split()
    print(timeit.timeit(prepared(row), "import gc; gc.enable()", number=int(count)) / int(count), flush=True)
