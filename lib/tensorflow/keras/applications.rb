# frozen_string_literal: true

module TensorFlow
  module Keras
    # Image classifiers with the layers of `keras.applications`, so that Keras's weights files fit.
    # Each has `new`, which gives a functional model, and `preprocess_input`.
    #
    # `new` takes `weights:`, `include_top:`, `input_tensor:`, `input_shape:`, `pooling:`,
    # `classes:`, `classifier_activation:` and `name:`. Nothing is downloaded, so `weights:` must be
    # the path of a file, or nil for random weights.
    #
    # @example
    #   net = Tf::Keras::Applications::MobileNetV2
    #   base = net.new(weights: nil, alpha: 0.35, include_top: false, pooling: :avg)
    #   base.predict(net.preprocess_input(Tf.ones([1, 32, 32, 3]))).shape # => [1, 1280]
    module Applications
      # One member of a family of architectures. Their code loads at first use.
      class Application
        # @api private
        def initialize(family, member)
          @family = family
          @member = member
          freeze
        end

        # Makes the model, and loads its weights.
        def new(**options) = architecture.new(@member, options).model

        # Turns RGB values from 0 to 255 into what the model takes. On a KerasTensor it wires in
        # ops.
        def preprocess_input(x) = architecture.preprocess(x)

        # Its name.
        def inspect = "#{Applications}::#{@member}"

        private

        def architecture
          Loading.library(File.expand_path("architectures", __dir__))
          Architectures.const_get(@family)
        end
      end
      private_constant :Application

      # Also takes `alpha:`, a factor on its widths. `preprocess_input` gives values from -1 to 1.
      MobileNetV2 = Application.new(:MobileNetV2, "MobileNetV2")

      # Also takes `alpha:`, `minimalistic:`, `dropout_rate:` and `include_preprocessing:`. It
      # scales its input itself, so `preprocess_input` changes nothing.
      MobileNetV3Small = Application.new(:MobileNetV3, "MobileNetV3Small")
      # As MobileNetV3Small, with more and wider blocks.
      MobileNetV3Large = Application.new(:MobileNetV3, "MobileNetV3Large")

      # For images of 224 by 224. It scales its input itself, so `preprocess_input` changes nothing.
      # `imagenet_scaling:` says whether it has the Rescaling that ImageNet's weights need; by
      # default it does if `weights:` is a file that Keras publishes.
      EfficientNetB0 = Application.new(:EfficientNet, "EfficientNetB0")
      # As EfficientNetB0, scaled up for images of 240 by 240.
      EfficientNetB1 = Application.new(:EfficientNet, "EfficientNetB1")
      # As EfficientNetB0, scaled up for images of 260 by 260.
      EfficientNetB2 = Application.new(:EfficientNet, "EfficientNetB2")
      # As EfficientNetB0, scaled up for images of 300 by 300.
      EfficientNetB3 = Application.new(:EfficientNet, "EfficientNetB3")
      # As EfficientNetB0, scaled up for images of 380 by 380.
      EfficientNetB4 = Application.new(:EfficientNet, "EfficientNetB4")
      # As EfficientNetB0, scaled up for images of 456 by 456.
      EfficientNetB5 = Application.new(:EfficientNet, "EfficientNetB5")
      # As EfficientNetB0, scaled up for images of 528 by 528.
      EfficientNetB6 = Application.new(:EfficientNet, "EfficientNetB6")
      # As EfficientNetB0, scaled up for images of 600 by 600.
      EfficientNetB7 = Application.new(:EfficientNet, "EfficientNetB7")

      # The residual network of 50 layers. `preprocess_input` gives BGR values less ImageNet's mean.
      ResNet50 = Application.new(:ResNet, "ResNet50")
      # As ResNet50, with 101 layers.
      ResNet101 = Application.new(:ResNet, "ResNet101")
      # As ResNet50, with 152 layers.
      ResNet152 = Application.new(:ResNet, "ResNet152")
    end
  end
end
