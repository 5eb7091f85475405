# frozen_string_literal: true

require_relative "noise"

module TensorFlow
  module Keras
    module Layers
      # The layers that Keras defines within `keras.applications`, for the files that name them.
      # They are private there too.
      module ApplicationLayers
        HOME = /\A(tf_)?keras\.(src\.)?applications\./

        # Tells a .keras file where Python finds the class.
        class OwnState < LayerState
          def file_entries
            class_name = owner.class.name[/\w+\z/]
            {"module" => "keras.src.applications.#{FAMILIES.fetch(class_name)}",
             "registered_name" => class_name}
          end
        end

        # Multiplies each channel by a learned factor.
        class LayerScale < Layer
          Declaration.write(self) do
            state_class OwnState
            settings init_values: :number, projection_dim: :count
          end

          def initialize(init_values, projection_dim, **options)
            super(init_values:, projection_dim:, **options)
          end

          def init_values = State.of(self)[:init_values]
          def projection_dim = State.of(self)[:projection_dim]

          attr_reader :gamma

          def build(_input_shape)
            @gamma = add_weight(name: "gamma", shape: [projection_dim],
                                initializer: Initializers::Constant.new(init_values))
          end

          def call(inputs) = Backend.floats(inputs) * @gamma
        end

        # While training, zeroes whole samples and scales up the rest.
        class StochasticDepth < Layer
          Declaration.write(self) do
            state_class OwnState
            settings drop_path_rate: 0...1
          end

          def initialize(drop_path_rate, **options)
            super(drop_path_rate:, **options)
            Noise.seed(self, nil)
          end

          def drop_path_rate = State.of(self)[:drop_path_rate]

          def call(inputs, training: false)
            return inputs unless training

            one_per_sample = [nil] + ([1] * (Backend.rank_of(inputs) - 1))
            shape = Noise.mask_shape(one_per_sample, inputs)
            Noise.generator(self).dropout(Backend.floats(inputs), drop_path_rate, shape)
          end
        end

        # Adds a scaled residual to its shortcut.
        class CustomScaleLayer < Layer
          Declaration.write(self) do
            state_class OwnState
            settings scale: :number
          end

          def initialize(scale, **options) = super(scale:, **options)
          def scale = State.of(self)[:scale]

          def call(inputs)
            Backend.invalid!("it takes an Array of two tensors") unless inputs in [_, _]

            shortcut, residual = inputs.map { |x| Backend.floats(x) }
            shortcut + (residual * scale)
          end
        end

        FAMILIES = {
          "LayerScale" => "convnext", "StochasticDepth" => "convnext",
          "CustomScaleLayer" => "inception_resnet_v2"
        }.freeze

        # The layer that a file's entry describes, or nil if it is none of these. A user's class of
        # the same name is another class.
        def self.read(described)
          return unless described.is_a?(Hash) && HOME.match?(described["module"].to_s)

          class_name = described["class_name"]
          const_get(class_name).from_config(described.fetch("config")) if FAMILIES.key?(class_name)
        end
      end
      private_constant :ApplicationLayers
    end
  end
end
