# frozen_string_literal: true

require "test_helper"
require "digest"
require_relative "../support/checked_calls"
require_relative "../support/model_outline"

# test/slow/applications.rb has every member, with weights from Python.
class KerasApplicationsTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers
  Applications = Keras::Applications
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze
  RECORDED = JSON.load_file("#{FIXTURES}/applications.json")
  PIXELS = [[[0, 100, 255], [30, 20, 10]]].freeze

  slow def test_the_layers_are_those_of_keras
    RECORDED["outlines"].each do |record|
      options = record["options"].transform_keys(&:to_sym)
      model = checked(Applications.const_get(record["member"]), :new, weights: nil, **options)
      digest = Digest::SHA256.hexdigest(ModelOutline.of(model).join("\n"))[0, 16]

      assert_equal record.values_at("name", "layers", "digest"), [model.name, model.layers.size, digest]
    end
  end

  def test_a_forward_pass
    model = Applications::MobileNetV2.new(weights: nil, input_shape: [64, 64, 3], alpha: 0.35, classes: 3,
                                          classifier_activation: nil)
    model.trainable_weights.each_with_index { |weight, index| weight.assign(noise(weight.shape, index)) }

    assert_close RECORDED["forward_pass"], model.call(noise([3, 64, 64, 3], -1), training: true), 1e-2
  end

  def test_preprocess_input_takes_values_and_keras_tensors
    RECORDED["preprocessed"].each do |member, expected|
      application = Applications.const_get(member)
      input = Keras::Input([2, 3])
      wired = Keras::Model.new(input, checked(application, :preprocess_input, input))

      assert_close expected, checked(application, :preprocess_input, Tf.constant(PIXELS, dtype: :uint8))
      assert_close expected, checked(application, :preprocess_input, PIXELS)
      assert_close expected, wired.predict(PIXELS)
    end
    assert_refused(/3 channels, got shape \[2, 1\]/) { Applications::ResNet50.preprocess_input([[1], [2]]) }
  end

  def test_an_input_tensor_brings_the_layers_before_it
    inputs = Array.new(2) { Keras::Input([32, 32, 1]) }
    input_tensor = Layers::Concatenate.new(name: "joined").call([*inputs, inputs.first])
    model = Applications::MobileNetV3Small.new(weights: nil, minimalistic: true, input_tensor:, name: "own")

    assert_equal [inputs, "joined", "own"], [model.inputs, model.layers[2].name, model.name]
  end

  def test_imagenet_says_which_file_to_fetch
    default = assert_raises(Tf::UnimplementedError) { Applications::ResNet50.new }
    named = assert_raises(Tf::UnimplementedError) do
      Applications::MobileNetV2.new(weights: :imagenet, input_shape: [96, 96, 3], include_top: false)
    end

    assert_match %r{/resnet50_weights_tf_dim_ordering_tf_kernels\.h5 and pass its path}, default.message
    assert_match(/kernels_1\.0_96_no_top\.h5 .* weights: nil/, named.message)
    assert_equal "TensorFlow::Keras::Applications::ResNet50", checked(Applications::ResNet50, :inspect)
  end

  def test_bad_options
    {/MobileNetV2 has no option minimalistic:/ => {minimalistic: true},
     /weights must be a path or nil/ => {weights: true},
     /input_shape must be \[height, width, channels\] of 32 by 32 or more/ => {input_shape: [28, 28, 1]},
     /input_shape must be .* got \[3, 224, 224\]/ => {input_shape: [3, 224, 224]},
     /input_tensor must be a KerasTensor/ => {input_tensor: Tf.ones([1, 32, 32, 3])},
     /input_tensor must be \[height/ => {input_tensor: Keras::Input([64])},
     /input_shape must be that of input_tensor/ => {input_tensor: Keras::Input([32, 32, 3]), input_shape: [64, 64, 3]},
     /pooling must be one of avg, max/ => {include_top: false, pooling: :mean},
     /classes must be a positive Integer/ => {classes: 0},
     /alpha must be above 0/ => {alpha: 0}}.each do |message, options|
      assert_refused(message) { Applications::MobileNetV2.new(weights: nil, **options) }
    end
    assert_raises(Tf::NotFoundError) { Applications::MobileNetV2.new(weights: "absent.h5") }
  end

  slow def test_efficientnet_never_guesses_the_scaling_of_weights_from_imagenet
    Dir.mktmpdir do |folder|
      model = efficient_net(weights: nil)
      model.layers[2].weights[1].assign([0.229, 0.224, 0.225])
      weights = model.save_weights("#{folder}/tuned.weights.h5")
      published = Struct.new(:hexdigest).new("50bc09e76180e00e4465e1a485ddc09d")

      assert_output(nil, /imagenet_scaling: true/) { model.load_weights(weights) }
      assert_refused(/imagenet_scaling: true/) { efficient_net(weights:) }
      assert_silent { assert_equal 1, rescalings(efficient_net(weights:, imagenet_scaling: false)) }
      stubbing(Digest::MD5, :file, ->(_path) { published }) { assert_equal 2, rescalings(efficient_net(weights:)) }
    end
  end

  def test_the_layers_that_only_files_name_load_train_and_save
    model = Keras.load_model("#{FIXTURES}/application_layers.keras")
    assert_close RECORDED["own_layers"], model.predict([[1, 2]])
    model.compile(optimizer: :sgd, loss: :mse).fit([[1, 2]] * 50, [[0, 0]] * 50, verbose: 0)
    copy = Dir.mktmpdir { Keras.load_model(model.save("#{_1}/m.keras")) }

    assert_operator model.get_layer("scale").get_weights.first.value.first, :<, 2
    assert_equal model.predict([[1, 2]]), copy.predict([[1, 2]])
    assert_equal %w[convnext convnext inception_resnet_v2].map { "keras.src.applications.#{_1}" },
                 model.get_config["layers"].drop(1).map { _1["module"] }
  end

  def test_stochastic_depth_drops_whole_samples
    layer = Keras.load_model("#{FIXTURES}/application_layers.keras").get_layer("depth")
    counts = layer.call(Tf.fill([2000, 2], 3.0), training: true).value.tally

    assert_equal [[0, 0], [4, 4]], counts.keys.sort
    assert_in_delta 500, counts[[0.0, 0.0]], 120
  end

  def test_a_users_class_of_the_same_name_is_not_taken_for_one_of_them
    described = {"module" => nil, "class_name" => "LayerScale", "config" => {"init_values" => 1, "projection_dim" => 1}}

    assert_raises(Tf::NotFoundError) { Layers.get(described) }
  end

  # ConvNeXt has hundreds of such groups in each block.
  def test_a_convolution_with_a_group_for_each_channel_equals_its_groups_alone
    [[Layers::Conv2D, [2, 7, 6, 3], {strides: [2, 1], padding: :same}],
     [Layers::Conv2D, [2, 7, 6, 3], {dilation_rate: 2}],
     [Layers::Conv1D, [2, 7, 3], {strides: 2, padding: :same}],
     [Layers::Conv1D, [2, 7, 3], {padding: :causal}]].each do |klass, shape, options|
      x = noise(shape, 0)
      grouped = klass.new(6, 3, groups: 3, **options).tap { _1.build(shape) }
      alone = Tf.split(x, 3, axis: -1).zip(Tf.split(grouped.kernel, 3, axis: -1)).map do |channel, kernel|
        klass.new(2, 3, kernel_initializer: ->(_) { kernel }, **options).call(channel)
      end

      assert_close Tf.concat(alone, -1), grouped.call(x), 1e-5
    end
  end

  private

  def noise(shape, seed) = Tf::RawOps.stateless_random_normal(shape:, seed: [seed, 0])
  def efficient_net(**options) = Applications::EfficientNetB0.new(include_top: false, **options)
  def rescalings(model) = model.layers.grep(Layers::Rescaling).size
end
