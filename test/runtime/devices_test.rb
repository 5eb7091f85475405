# frozen_string_literal: true

require "test_helper"

class DevicesTest < Minitest::Test
  CUSTOM_OP = <<~C
    typedef void *P;
    P TF_NewStatus(void), TF_NewOpDefinitionBuilder(const char *);
    P TF_NewKernelBuilder(const char *, const char *, P, void (*)(P, P), P);
    P TF_AllocateOutput(P, int, int, P, int, unsigned long, P), TF_TensorData(P);
    void TF_OpDefinitionBuilderAddOutput(P, const char *), TF_RegisterOpDefinition(P, P), TF_DeleteTensor(P);
    void TF_RegisterKernelBuilder(const char *, P, P);

    static void compute(P kernel, P context) {
      P tensor = TF_AllocateOutput(context, 0, 3, 0, 0, 4, TF_NewStatus());
      *(int *)TF_TensorData(tensor) = 42;
      TF_DeleteTensor(tensor);
    }

    __attribute__((constructor)) static void define(void) {
      P op = TF_NewOpDefinitionBuilder("TheAnswer");
      TF_OpDefinitionBuilderAddOutput(op, "answer: int32");
      TF_RegisterOpDefinition(op, TF_NewStatus());
      TF_RegisterKernelBuilder("TheAnswer", TF_NewKernelBuilder("TheAnswer", "CPU", 0, compute, 0), TF_NewStatus());
    }
  C

  def test_ops_run_on_the_named_device
    cpu = Tf.devices.grep(/CPU:0/).first

    ["CPU:0", "/cpu:0", :cpu, cpu].each { |name| assert_equal cpu, Tf.device(name) { Tf.add(1, 2) }.device }
    assert_refused(/no device "GPU:9".*CPU:0/, Tf::NotFoundError) { Tf.device("GPU:9") { flunk } }
  end

  slow def test_an_op_library
    linux_only
    Dir.mktmpdir do |folder|
      compile_library("#{folder}/op.so", CUSTOM_OP, *Dir.glob("#{File.dirname(Tf.library_path)}/libtensorflow*.so*"))

      assert_equal [["the_answer"], 42],
                   in_child("[Tf.load_op_library('#{folder}/op.so'), Tf::RawOps.the_answer.value]")
      assert_raises(Tf::NotFoundError) { Tf.load_op_library("#{folder}/absent.so") }
    end
  end

  def test_what_is_no_device_plugin_is_refused
    Dir.mktmpdir do |folder|
      compile_library("#{folder}/empty.so", "int unrelated;")

      assert_equal [true, true, 3], in_child(<<~RUBY)
        refusals = %w[absent empty].map { |name| Tf.load_device_plugin("#{folder}/\#{name}.so") rescue $!.message.include?(name) }
        refusals << Tf.pow(3, 1).value
      RUBY
    end
  end
end
