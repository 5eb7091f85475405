# frozen_string_literal: true

require "test_helper"
require "fileutils"
require "tensorflow/library/search"

# What `device: :gpu` does without a GPU. `rake test:gpu` has the rest.
class LiteGpuTest < Minitest::Test
  ADD = "#{ROOT}/test/fixtures/gpu/add.tflite".freeze
  # The Vulkan loader, if there is one, finds no driver.
  NO_DRIVER = %w[VK_DRIVER_FILES VK_ICD_FILENAMES].to_h { [_1, "#{ROOT}/absent.json"] }.freeze
  ATTEMPTS = <<~RUBY.freeze
    loads = [Tf.method(:load_model), Tf::Lite::Interpreter.method(:new)]
    errors = loads.map { |load| load.call("#{ADD}", device: :gpu) rescue $! }
    [errors.map { _1.class.name }.uniq, errors.map(&:message).uniq, Tf.const_get(:Serving)::LiteGpu.problem,
     forked { Tf.load_model("#{ADD}").predict(a: [[1]], b: [[2]])[:sum].value }]
  RUBY

  def litert = Tf.const_get(:Library)::Search.lite_file

  def test_the_options_are_checked
    [Tf.method(:load_model), Tf::Lite::Interpreter.method(:new)].each do |load|
      assert_refused(/device: must be one of \[:cpu, :gpu\], got :tpu/) { load.call(ADD, device: :tpu) }
      assert_refused(/precision: must be one of/) { load.call(ADD, device: :gpu, precision: 16) }
      assert_refused(/:half needs device: :gpu/) { load.call(ADD, precision: :half) }
    end
    assert_refused(/needs optimize: true/) { load_fixture("churn", device: :gpu) }
    refute_predicate load_fixture("churn", device: :cpu), :closed?
    model = Tf.load_model(ADD, device: "cpu", precision: :float)

    assert_equal [[3]], model.predict(a: [[1]], b: [[2]])[:sum].value
  end

  def test_without_a_driver
    linux_only
    skip "the accelerator is not installed" unless File.exist?("#{File.dirname(litert)}/libLiteRtWebGpuAccelerator.so")

    assert_no_gpu("UnavailableError", /\ANo GPU was found \(.*No adapters found.*Vulkan driver/, NO_DRIVER)
  end

  def test_without_the_accelerator
    linux_only
    Dir.mktmpdir do |folder|
      FileUtils.cp(litert, folder)
      words = /#{Regexp.escape(folder)}.libLiteRtWebGpuAccelerator\.so.*`tensorflow-ruby install`/

      assert_no_gpu("LibraryError", words, {"TENSORFLOW_DIR" => folder})
    end
  end

  private

  def assert_no_gpu(error, words, env)
    classes, messages, problem, on_cpu = in_child(ATTEMPTS, env:)

    assert_match words, problem
    assert_equal [["TensorFlow::#{error}"], ["Cannot load #{ADD}: #{problem}"], [[3]]], [classes, messages, on_cpu]
  end
end
