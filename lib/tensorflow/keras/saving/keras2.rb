# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # What a config from Keras 2 has in another form than one from Keras 3.
      module Keras2
        # By class, the settings that have new names.
        RENAMED = {
          "InputLayer" => {"batch_input_shape" => "batch_shape"},
          "LeakyReLU" => {"alpha" => "negative_slope"}
        }.freeze
        # Settings that change no result.
        DROPPED = %w[batch_input_shape input_length implementation jit_compile is_legacy_optimizer
                     query_shape key_shape value_shape].freeze
        # Depthwise and separable convolutions wrote these settings of Conv2D, and did not use them.
        UNUSED = %w[groups kernel_initializer kernel_regularizer kernel_constraint].freeze
        RECURRENT = %w[Bidirectional GRU LSTM RNN SimpleRNN].freeze

        class << self
          # Changes one object's description. Those of the objects within it are done already.
          def upgrade(described)
            class_name = described["class_name"]
            config = described["config"].transform_keys(RENAMED.fetch(class_name, {}))
            config = config.except(*dropped(class_name))
            refuse_hard_sigmoid(config)
            config["reduction"] = "sum_over_batch_size" if config["reduction"] == "auto"
            config["axis"] = config["axis"].first if one_listed_axis?(class_name, config)
            rewire(config) if config.key?("input_layers")
            config["build_input_shape"] ||= built_for(described) if class_name == "Sequential"
            described.merge("config" => config, "module" => home_of(described))
          end

          private

          # A loss also named its function, which only a wrapper needs.
          def dropped(class_name)
            return DROPPED + UNUSED if class_name.start_with?("Depthwise", "Separable")

            class_name.end_with?("Wrapper") ? DROPPED : [*DROPPED, "fn"]
          end

          def built_for(described) = described.dig("build_config", "input_shape")

          # Keras 2 lives on as the package tf_keras.
          def home_of(described)
            described.fetch("module", "keras").to_s.sub(/\Atf_keras\b/, "keras")
          end

          def one_listed_axis?(class_name, config)
            class_name == "BatchNormalization" && (config["axis"] in [Integer])
          end

          def refuse_hard_sigmoid(config)
            activations = config.values_at("activation", "recurrent_activation")
            return unless activations.include?("hard_sigmoid")

            raise UnimplementedError, "layer #{config["name"].inspect} has the hard_sigmoid of " \
                                      "Keras 2, which is steeper than that of Keras 3"
          end

          # Keras 2 counts a nested model's calls from 1 if that model has an Input. Keras 3 does so
          # only among the outputs, and only for a functional model.
          def rewire(config)
            layers = config.fetch("layers")
            nested = layers.select { _1.dig("config", "layers", 0, "class_name") == "InputLayer" }
            layers.each do |layer|
              layer["inbound_nodes"] = layer.fetch("inbound_nodes").map { call(_1, names(nested)) }
              name_states(layer) if RECURRENT.include?(layer["class_name"])
            end
            stacks = names(nested.select { |layer| layer["class_name"] == "Sequential" })
            config["output_layers"] = map_places(config["output_layers"]) { from_zero(_1, stacks) }
          end

          # A recurrent layer's first states follow its input, in one list.
          def name_states(layer)
            layer["inbound_nodes"].each do |call|
              next unless call["args"] in [[sequence, *states]]

              call["args"] = [sequence]
              call["kwargs"]["initial_state"] = states if states.any?
            end
          end

          def names(layers) = layers.map { |layer| layer["name"] }

          # A call lists the places of its first argument's tensors. Each is followed by the
          # keywords.
          def call(inputs, counted_from_one)
            keywords = {}
            inputs = inputs.first if inputs in [[String, *]]
            wired = lambda do |place|
              history = from_zero(place, counted_from_one)
              {"class_name" => "__keras_tensor__", "config" => {"keras_history" => history}}
            end
            first = map_places(inputs) do |place|
              keywords = place[3] || keywords
              wired.call(place)
            end
            {"args" => [first], "kwargs" => map_places(keywords, &wired)}
          end

          def from_zero(place, counted_from_one)
            name, call, index = place
            [name, counted_from_one.include?(name) ? [call - 1, 0].max : call, index]
          end

          # A place is a layer's name, one of its calls, and one of that call's outputs.
          def map_places(value, &)
            case value
            in [String, Integer, Integer, *] then yield value
            in Array then value.map { |item| map_places(item, &) }
            in Hash then value.transform_values { |item| map_places(item, &) }
            else value
            end
          end
        end
      end
    end
  end
end
