# frozen_string_literal: true

require "test_helper"
require "timeout"

# Models that are large enough for the extension's own dense kernels, on a CPU that gets them.
class LiteDenseTest < Minitest::Test
  Keras = Tf::Keras
  Native = Tf.const_get(:Native)
  FOLDER = Dir.mktmpdir.tap { |folder| Minitest.after_run { FileUtils.rm_rf(folder) } }
  FEATURES = 64

  class << self
    # The third layer's inputs fill no whole step, so it stays with LiteRT.
    def model
      @model ||= Keras::Sequential.new(
        [Keras::Input([nil, FEATURES]),
         Keras::Layers::Dense.new(1032, :relu, bias_initializer: "random_normal"),
         Keras::Layers::Dense.new(2001, :relu6, use_bias: false),
         Keras::Layers::Dense.new(72, bias_initializer: "random_normal")]
      )
    end

    def file(quantize = nil)
      path = "#{FOLDER}/#{quantize || "float"}.tflite"
      File.exist?(path) ? path : Tf::Lite.convert(model, path, quantize:)
    end
  end

  def test_it_gives_the_answers_of_keras_for_any_number_of_rows
    {nil => 1e-5, :int8 => 0.03}.each do |quantize, tolerance|
      lite = Tf.load_model(self.class.file(quantize))

      [[1, 1], [1, 7], [3, 70], [1, 16], [2, 1]].each do |batch, steps|
        x = input(batch, steps)

        assert_operator (self.class.model.call(x) - lite.predict(x).values.first).abs.max.to_f, :<, tolerance
      end
    end
  end

  def test_every_kind_of_runner_gives_the_same_bits
    [nil, :int8].each do |quantize|
      model = native_model(quantize)
      runners = [Native::LiteRunner.new(model, 1), Native::LiteRunner.new(model, 3),
                 Native::LiteRunner.for_short_inputs(model, 2)]

      [input(1, 5), input(2, 60)].each do |x|
        assert_equal 1, runners.map { _1.run(0, [x]).first.to_binary }.uniq.size
      end
      runners.each(&:close)
    end
  end

  def test_the_kernels_take_large_models_where_avx2_is_the_widest
    linux_only
    flags = File.read("/proc/cpuinfo")[/^flags.*/].to_s.split
    expected = (%w[avx2 fma] - flags).empty? && !flags.include?("avx512f")
    large = Native::LiteRunner.new(native_model, 1)
    small = Native::LiteRunner.new(Native::LiteModel.new("#{MODELS}/pair.tflite"), 1)

    assert_equal expected, !large.seconds_between_products.nil?
    assert_nil small.seconds_between_products
  end

  def test_an_input_of_another_width_is_refused
    layers = Array.new(2) { Keras::Layers::Dense.new(1032) }
    path = Tf::Lite.convert(Keras::Sequential.new([Keras::Input([1032]), *layers]), "#{FOLDER}/flat.tflite")

    [100, 1500].each do |width|
      assert_raises(Tf::InvalidArgumentError) { Tf::Lite::Interpreter.new(path).resize_input(0, [1, width]).invoke }
    end
  end

  def test_seeded_random_draws_do_not_repeat
    kernel = Tf::Variable.new(Tf.ones([1024, 2048], dtype: :float))
    draw = Tf.function(input_signature: [Tf::TensorSpec.new([1, 1024], :float)]) do |x|
      Tf.matmul(x, kernel)[0, 0...1] + Tf::RawOps.random_uniform(shape: [1], dtype: :float, seed: 1, seed2: 2)
    end
    owner = Tf::Module.new.tap { _1.instance_variable_set(:@kernel, kernel) }
    Tf::SavedModel.save(owner, "#{FOLDER}/draw", signatures: draw)
    path = Tf::Lite.convert("#{FOLDER}/draw", "#{FOLDER}/draw.tflite", check: false)
    lite = Tf::Lite::Interpreter.new(path, threads: 2)
    lite.input_tensors.first.write([[0.0] * 1024])

    assert_equal 12, Array.new(12) { lite.invoke.output_tensors.first.read.value }.uniq.size
  end

  def test_threads_timeouts_and_forks_leave_its_answers_alone
    results = in_child(<<~RUBY, before: 'require "timeout"')
      model = Tf.load_model(#{self.class.file.inspect})
      short, long = [3, 400].map { |steps| [Array.new(steps) { Array.new(#{FEATURES}) { rand } }] }
      answer = -> { model.predict(short).values.first.to_binary }
      first = answer.call
      4.times { Timeout.timeout(0.005) { loop { model.predict(long) } } rescue nil }
      answers = Array.new(3) { Thread.new { Array.new(20) { answer.call } } }.flat_map(&:value)
      answers += forked { Array.new(5) { answer.call } }
      answers.tally.map { |bytes, count| [bytes == first, count] }
    RUBY

    assert_equal [[true, 65]], results
  end

  def test_closing_it_ends_its_threads
    linux_only
    before, during, after = in_child(<<~RUBY)
      Tf::Lite::Interpreter.new("#{MODELS}/pair.tflite").close # The first model leaves one thread for good.
      count = -> { Dir.children("/proc/self/task").size }
      before = count.call
      lite = Tf::Lite::Interpreter.new(#{self.class.file.inspect}, threads: 3)
      lite.input_tensors.first.write([[[0.5] * #{FEATURES}]])
      10.times { lite.invoke }
      during = count.call
      lite.close
      100.times { sleep 0.01 if count.call > before }
      [before, during, count.call]
    RUBY

    assert_operator during, :>, before
    assert_equal before, after
  end

  private

  def input(batch, steps) = Tf.sin(Tf.range(batch * steps * FEATURES * 1.0)).reshape(batch, steps, FEATURES) / 2

  def native_model(quantize = nil)
    Tf::Lite::Interpreter.new("#{MODELS}/pair.tflite") # Loads LiteRT.
    Native::LiteModel.new(self.class.file(quantize))
  end
end
