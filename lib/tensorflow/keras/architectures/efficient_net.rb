# frozen_string_literal: true

require "digest/md5"
require_relative "architecture"
require_relative "mobile_blocks"

module TensorFlow
  module Keras
    module Architectures
      # Inverted residual blocks with a gate on each channel. The members scale one plan.
      class EfficientNet < Architecture
        include MobileBlocks

        DEFAULTS = {**Architecture::DEFAULTS, imagenet_scaling: nil}.freeze
        Scale = Struct.new(:width, :depth, :image_size, :dropout_rate)
        SCALES = {
          "B0" => [1.0, 1.0, 224, 0.2], "B1" => [1.0, 1.1, 240, 0.2],
          "B2" => [1.1, 1.2, 260, 0.3], "B3" => [1.2, 1.4, 300, 0.3],
          "B4" => [1.4, 1.8, 380, 0.4], "B5" => [1.6, 2.2, 456, 0.4],
          "B6" => [1.8, 2.6, 528, 0.5], "B7" => [2.0, 3.1, 600, 0.5]
        }.freeze
        # The number of blocks, and the first one's expansion, width, window and strides.
        STAGES = [
          [1, 1, 16, 3, 1], [2, 6, 24, 3, 2], [2, 6, 40, 5, 2], [3, 6, 80, 3, 2],
          [3, 6, 112, 5, 1], [4, 6, 192, 5, 2], [1, 6, 320, 3, 1]
        ].freeze
        Block = Struct.new(:name, :expansion, :filters, :window, :strides)
        # How often training skips a block rises with its depth, from never towards this.
        MOST_SKIPS = 0.2
        # The MD5 of each file that Keras publishes: a line for each member, with and without a top.
        PUBLISHED = %w[
          902e53a9f72be733fc0bcb005b3ebbac 50bc09e76180e00e4465e1a485ddc09d
          1d254153d4ab51201f1646940f018540 74c4e6b3e1f6a1eea24c589628592432
          b15cce36ff4dcbd00b6dd88e7857a6ad 111f8e2ac8aa800a7a99e3239f7bfb39
          ffd1fdc53d0ce67064dc6a9c7960ede0 af6d107764bb5b1abb91932881670226
          18c95ad55216b8f92d7e70b3a046e2fc ebc24e6d6c33eaebbd558eafbeedf1ba
          ace28f2a6363774853a83a0b21b9421a 38879255a25d3c92d5e44e04ae6cec6f
          165f6e37dce68623721b423839de8be5 9ecce42647a20130c1f39a5d4cb75743
          8c03f828fec3ef71311cd463b6759d99 cbcfe4450ddf6f3ad90b1b398090fe4a
        ].freeze

        def model
          chosen = @options[:imagenet_scaling]
          @rescales = chosen.nil? ? published?(weights_path) : chosen
          super.tap { require_choice if chosen.nil? && !@rescales }
        end

        private

        def scale = Scale.new(*SCALES.fetch(name[-2..]))
        def default_size = (scale.image_size if top?)
        def published_file = "keras-applications/#{model_name}#{"_notop" unless top?}.h5"

        def published?(path)
          path && File.file?(path) && PUBLISHED.include?(Digest::MD5.file(path).hexdigest)
        end

        # Only the caller knows whether other weights from ImageNet were trained with the Rescaling.
        def require_choice
          scaling = Saving::ImagenetScaling
          return scaling.watch(@normalization) unless scaling.holds_deviations?(@normalization)

          Backend.invalid!("#{name}: #{scaling::ADVICE}")
        end

        def features(images)
          x = pad_for_halving(standardise(images), 3, "stem_conv_pad")
          x = conv(x, scaled(32), "stem_conv", size: 3, strides: 2, padding: :valid)
          x = norm_and_activate(x, "stem")
          plans = blocks
          plans.each_with_index { |plan, at| x = block(x, plan, MOST_SKIPS * at / plans.size) }
          norm_and_activate(conv(x, scaled(1280), "top_conv"), "top")
        end

        def classifier(x)
          x = Layers::Dropout.new(scale.dropout_rate, name: "top_dropout").call(pool(x, "avg"))
          predictions(x, kernel_initializer: by_fan_out(1.0 / 3, :uniform))
        end

        def standardise(images)
          @normalization = Layers::Normalization.new(axis: 3)
          x = @normalization.call(Layers::Rescaling.new(1.0 / 255).call(images))
          return x unless @rescales

          channels = x.shape.last
          Backend.invalid!("ImageNet's weights take 3 channels, not #{channels}") if channels != 3
          Layers::Rescaling.new(Saving::ImagenetScaling::FACTORS).call(x)
        end

        def blocks
          STAGES.flat_map.with_index(1) do |(count, expansion, width, window, strides), stage|
            ("a".."z").first((scale.depth * count).ceil).map do |letter|
              own_strides = letter == "a" ? strides : 1
              Block.new("block#{stage}#{letter}", expansion, scaled(width), window, own_strides)
            end
          end
        end

        def block(input, plan, skip_rate)
          name = plan.name
          x = plan.expansion == 1 ? input : expand(input, plan.expansion, "#{name}_expand")
          x = depthwise(x, plan.window, plan.strides, "#{name}_dwconv",
                        depthwise_initializer: by_fan_out)
          x = gate(norm_and_activate(x, name), input.shape.last / 4, "#{name}_se")
          x = norm(conv(x, plan.filters, "#{name}_project_conv"), "#{name}_project")
          keeps_shape?(input, plan.filters, plan.strides) ? residual(input, x, skip_rate, name) : x
        end

        def expand(x, expansion, name)
          norm_and_activate(conv(x, x.shape.last * expansion, "#{name}_conv"), name)
        end

        def gate(input, narrow, name)
          channels = input.shape.last
          x = Layers::GlobalAveragePooling2D.new(name: "#{name}_squeeze").call(input)
          x = Layers::Reshape.new([1, 1, channels], name: "#{name}_reshape").call(x)
          x = conv(x, narrow, "#{name}_reduce", use_bias: true, activation: :silu)
          x = conv(x, channels, "#{name}_expand", use_bias: true, activation: :sigmoid)
          Layers::Multiply.new(name: "#{name}_excite").call([input, x])
        end

        def residual(input, x, skip_rate, name)
          x = Layers::Dropout.new(skip_rate, [nil, 1, 1, 1], name: "#{name}_drop").call(x)
          Layers::Add.new(name: "#{name}_add").call([x, input])
        end

        def scaled(width) = round_width(width * scale.width)
        def conv(*given, **options) = super(*given, kernel_initializer: by_fan_out, **options)
        def norm(x, name) = Layers::BatchNormalization.new(axis: 3, name: "#{name}_bn").call(x)

        def norm_and_activate(x, name)
          Layers::Activation.new(:silu, name: "#{name}_activation").call(norm(x, name))
        end

        def by_fan_out(scale = 2.0, distribution = :truncated_normal)
          Initializers::VarianceScaling.new(scale:, mode: :fan_out, distribution:)
        end
      end
    end
  end
end
