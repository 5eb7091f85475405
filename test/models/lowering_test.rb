# frozen_string_literal: true

require "test_helper"

# The gem's layers take other forms in a trace for Lite. These must answer as the eager ones do.
class LoweringTest < Minitest::Test
  parallelize_me!

  Keras = Tf::Keras
  Layers = Keras::Layers

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_recurrent_layers_take_any_batch_and_length_and_keep_their_masks
    ids = Keras::Input([nil], dtype: :int32)
    x = Layers::Embedding.new(4, 3, mask_zero: true).call(ids)
    both = Layers::Bidirectional.new(Layers::LSTM.new(2, return_sequences: true)).call(x)
    steps, state = Layers::GRU.new(3, return_sequences: true, return_state: true).call(both)
    model = Keras::Model.new(ids, {steps:, last: Layers::SimpleRNN.new(3).call(steps, initial_state: state)})
    lite = convert(model)

    # The loops' blocks grow at 16 and at 81 steps.
    [[1, 1], [2, 15], [3, 16], [1, 17], [2, 83], [3, 2]].each do |shape|
      assert_same_answers model, lite, Tf.cast(Tf.abs(waves(*shape)) * 4, :int32)
    end
  end

  def test_a_fixed_length_converts_whether_short_or_long
    model = Keras::Sequential.new([Keras::Input([40, 2]), Layers::GRU.new(3, return_sequences: true),
                                   Layers::Reshape.new([4, -1]), Layers::LSTM.new(2)])
    lite = convert(model)

    [1, 3].each { |batch| assert_same_answers model, lite, waves(batch, 40, 2) }
  end

  def test_a_model_with_a_loop_gets_a_new_runner_for_each_change_of_shape
    path = convert(Keras::Sequential.new([Keras::Input([nil, 1]), Layers::SimpleRNN.new(1)])).path

    assert_equal [1, 1, 2, 2, 3], in_child(<<~RUBY)
      compiled = 0
      counter = Module.new { define_method(:new) { |*arguments| super(*arguments).tap { compiled += 1 } } }
      Tf.const_get(:Native)::LiteRunner.singleton_class.prepend(counter)
      model = Tf.load_model("#{path}")
      [1, 1, 3, 3, 1].map { |steps| model.predict([[[2]] * steps]) && compiled }
    RUBY
  end

  def test_an_optimized_layer_still_refuses_no_steps_and_a_mask_of_another_length
    x = Keras::Input([nil, 2], name: "x")
    mask = Keras::Input([nil], dtype: :bool, name: "mask")
    outputs = [Layers::LSTM.new(2).call(x, mask:), Layers::GRU.new(2).call(Layers::Conv1D.new(2, 3).call(x))]
    Keras::Model.new([x, mask], outputs).save("#{@folder}/m.keras")
    optimized, *errors = in_child(<<~RUBY)
      model = Tf.load_model("#{@folder}/m.keras", optimize: true)
      errors = [[2, 2], [9, 8], [9, 10]].map do |steps, kept|
        model.predict(x: [[[1, 2]] * steps], mask: [[true] * kept]) rescue $!.message
      end
      [model.optimized?, *errors]
    RUBY

    assert optimized
    assert_equal ["at least one step", *["different lengths"] * 2], errors.map { _1[/at least .*step|diff.*lengths/] }
  end

  def test_an_input_that_is_smaller_than_a_window_gets_the_originals_answer
    layers = [Keras::Input([nil, 2]), Layers::Conv1D.new(1, 7), Layers::MaxPooling1D.new(2)]
    Keras::Sequential.new(layers).save("#{@folder}/m.keras")

    assert_equal [true, "refused", [1, 0, 1], [1, 1, 1]], in_child(<<~RUBY)
      model = Tf.load_model("#{@folder}/m.keras", optimize: true)
      shapes = [1, 7, 8].map { |steps| model.predict([[[1, 2]] * steps]).values.first.shape rescue "refused" }
      [model.optimized?, *shapes]
    RUBY
  end

  def test_an_export_converts_and_keeps_its_error_and_gradient
    model = Keras::Sequential.new([Keras::Input([nil, 2]), Layers::LSTM.new(3, return_sequences: true)])
    model.export(folder = "#{@folder}/export")
    loaded = Tf.load_model(folder)
    x = waves(2, 7, 2)

    assert_same_answers model, convert(folder), x
    assert_refused(/at least one step/) { loaded.predict(Tf.zeros([1, 0, 2], dtype: :float)) }
    assert_close gradient(x) { model.call(x) }, gradient(x) { loaded.predict(x).values.first }, 1e-5
  end

  def test_integer_lookups_and_counts_convert
    ids = Keras::Input([nil], dtype: :int64)
    outputs = %w[int multi_hot count].to_h do |output_mode|
      layer = Layers::IntegerLookup.new(vocabulary: [70, -3, 2**40, 5, 12], mask_token: 0, output_mode:)
      [output_mode.to_sym, layer.call(ids)]
    end
    model = Keras::Model.new(ids, outputs)
    rows = [[-9, -3, 0, 4, 5, 5, 12], [13, 70, 71, 2**40, 2**41, 0, 0]]

    assert_same_answers model, convert(model), Tf.constant(rows, dtype: :int64)
  end

  def test_transposed_convolutions_convert_for_any_size
    model = Keras::Sequential.new([Keras::Input([nil, nil, 2]), Layers::Conv2DTranspose.new(3, 3, strides: 2),
                                   Layers::BatchNormalization.new, Layers::Conv2D.new(2, 1)])
    lite = convert(model)

    [[1, 2, 3], [3, 5, 4]].each { |shape| assert_same_answers model, lite, waves(*shape, 2) }
  end

  private

  def convert(model) = Tf.load_model(Tf::Lite.convert(model, "#{@folder}/out.tflite"))
  def waves(*shape) = Tf.reshape(Tf.sin(Tf.range(shape.reduce(:*).to_f)), shape)

  def assert_same_answers(model, lite, x)
    expected = model.call(x)
    lite.predict(x).each do |name, found|
      wanted = expected.is_a?(Hash) ? expected.fetch(name.to_sym) : expected

      assert_equal wanted.shape, found.shape
      assert_close wanted.value, found.value, 1e-4
    end
  end

  def gradient(x, &)
    tape = Tf::GradientTape.new
    tape.watch(x)
    tape.gradient(tape.record(&), x).value
  end
end
