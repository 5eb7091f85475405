# frozen_string_literal: true

module TensorFlow
  module Keras
    module Architectures
      # Makes one model from Keras's options. A subclass defines:
      #
      # - `features(images)` and `classifier(features)`, which wire its layers
      # - `published_file`, the place of ImageNet's weights under HOST
      #
      # Weights files go by the order of layers, so each is wired exactly as in Keras.
      class Architecture
        HOST = "https://storage.googleapis.com"
        DEFAULTS = {
          include_top: true, weights: "imagenet", input_tensor: nil, input_shape: nil, pooling: nil,
          classes: 1000, classifier_activation: :softmax, name: nil
        }.freeze
        POOLINGS = {
          "avg" => Layers::GlobalAveragePooling2D, "max" => Layers::GlobalMaxPooling2D
        }.freeze
        # Each family halves its images five times.
        SIZES = (32..)

        def self.preprocess(x) = x

        # Such as "ResNet50".
        attr_reader :name

        def initialize(name, options)
          @name = name
          @options = self.class::DEFAULTS.merge(options)
          known = self.class::DEFAULTS.keys
          unknown = (options.keys - known).first
          return unless unknown

          Backend.invalid!("#{name} has no option #{unknown}:; it has #{known.join(", ")}")
        end

        def model
          path = weights_path
          @images = input_images
          output = top? ? classified : pooled
          model = Functional.new(sources_of(@images), output, name: @options[:name] || model_name)
          path ? model.load_weights(path) : model
        end

        private

        def top? = @options[:include_top]
        def model_name = name.downcase
        def default_size = (224 if top?)
        def pool_name(kind) = "#{kind}_pool"
        def checks(option) = Checks.new(self, option)
        def checked(option, check) = checks(option).apply(check, @options[option])

        def weights_path
          weights = @options[:weights]
          refuse_download if weights in "imagenet" | :imagenet
          return if weights.nil?

          is_path = weights.is_a?(String) || weights.respond_to?(:to_path)
          checks(:weights).refuse(weights, "a path or nil") unless is_path
          Formats::ModelFile.resolve(weights) # A missing file raises before any layer is made.
          weights
        end

        def refuse_download
          raise UnimplementedError,
                "#{name} does not download ImageNet's weights. Fetch #{HOST}/#{published_file} " \
                "and pass its path as weights:, or pass weights: nil for random weights"
        end

        def input_images
          given, shape = @options.values_at(:input_tensor, :input_shape)
          check_shape(:input_shape, shape) if shape
          return Keras::Input(shape || [default_size, default_size, 3]) unless given

          checks(:input_tensor).refuse(given, "a KerasTensor") unless given.is_a?(KerasTensor)
          own = given.shape.drop(1)
          check_shape(:input_tensor, own)
          fits = (shape || own).zip(own).all? { |sizes| sizes.compact.uniq.size <= 1 }
          fits ? given : checks(:input_shape).refuse(shape, "that of input_tensor, #{own}")
        end

        def check_shape(option, shape)
          return if shape in [nil | SIZES, nil | SIZES, 1..]

          smallest = "#{SIZES.begin} by #{SIZES.begin}"
          checks(option).refuse(shape, "[height, width, channels] of #{smallest} or more")
        end

        # The Inputs that x comes from.
        def sources_of(x)
          seen = {}.compare_by_identity
          stack = [x]
          while (wired = stack.pop)
            stack.concat(wired.node.inputs.reverse) unless seen.key?(wired)
            seen[wired] = true
          end
          sources = seen.keys.select(&:model_input?)
          sources.one? ? sources.first : sources
        end

        def classified
          @classes = checked(:classes, :count)
          @classifier_activation = checked(:classifier_activation, :activation)
          classifier(features(@images))
        end

        def pooled
          kind = checked(:pooling, POOLINGS.keys) if @options[:pooling]
          x = features(@images)
          kind ? pool(x, kind) : x
        end

        def pool(x, kind) = POOLINGS.fetch(kind).new(name: pool_name(kind)).call(x)

        def predictions(x, **options)
          Layers::Dense.new(@classes, @classifier_activation, name: "predictions", **options)
                       .call(x)
        end
      end
    end
  end
end
