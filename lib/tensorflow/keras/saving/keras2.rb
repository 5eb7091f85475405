# frozen_string_literal: true

require_relative "recurrent_masks"
require_relative "steep_hard_sigmoid"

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
        INPUT_SHAPE = "batch_input_shape"
        # Settings that change no result.
        DROPPED = %w[batch_input_shape input_length implementation jit_compile is_legacy_optimizer
                     query_shape key_shape value_shape].freeze
        # Depthwise and separable convolutions wrote these settings of Conv2D, and did not use them.
        UNUSED = %w[groups kernel_initializer kernel_regularizer kernel_constraint].freeze
        ACTIVATIONS = {
          "hard_sigmoid" => SteepHardSigmoid::DESCRIBED, "softmax_v2" => "softmax"
        }.freeze
        RECURRENT = %w[Bidirectional GRU LSTM RNN SimpleRNN].freeze

        class << self
          # Changes one object's description. Those of the objects within it are done already.
          def upgrade(described)
            class_name = described["class_name"]
            config = described["config"].transform_keys(RENAMED.fetch(class_name, {}))
            config = config.except(*(own_settings?(described) ? INPUT_SHAPE : dropped(class_name)))
            upgrade_settings(class_name, config)
            config["reduction"] = "sum_over_batch_size" if config["reduction"] == "auto"
            config["axis"] = config["axis"].first if one_listed_axis?(class_name, config)
            rewire(config) if config.key?("input_layers")
            config["build_input_shape"] ||= built_for(described) if class_name == "Sequential"
            described.merge("config" => config, "module" => home_of(described))
          end

          private

          # A class that a program has written from scratch may use any name for a setting.
          def own_settings?(described)
            found = Registry.find(described)
            found.is_a?(Class) && Declaration.of(found).positional.empty?
          end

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

          def upgrade_settings(class_name, config)
            config.each do |key, name|
              config[key] = ACTIVATIONS.fetch(name, name) if key.end_with?("activation")
            end
            # Before Keras 2.1.5 there was no such setting, and no other way.
            config["reset_after"] ||= false if %w[GRU GRUCell].include?(class_name)
            # The earliest releases gave an Embedding the dtype of its input.
            config.delete("dtype") if class_name == "Embedding" && config["dtype"] == "int32"
            # TensorFlow 1 gave each initializer a dtype.
            config.each { |key, value| drop_dtype(value) if key.end_with?("_initializer") }
          end

          def drop_dtype(initializer)
            initializer["config"].delete("dtype") if initializer.is_a?(Hash)
          end

          # Keras 2 counts the calls of most nested models from 1, and which ones depends on its
          # release. Keras 3 does so only among the outputs, and only for a functional model.
          def rewire(config)
            layers = config.fetch("layers")
            usual = first_calls([layers.map { _1["inbound_nodes"] }, config["output_layers"]])
            nested = layers.select { _1.dig("config", "layers") && !usual.include?(_1["name"]) }
            layers.each do |layer|
              layer["inbound_nodes"] = layer.fetch("inbound_nodes").map { call(_1, names(nested)) }
              name_states(layer) if RECURRENT.include?(layer["class_name"])
            end
            stacks = names(nested.select { |layer| layer["class_name"] == "Sequential" })
            config["output_layers"] = map_places(config["output_layers"]) { from_zero(_1, stacks) }
          end

          # The names of the layers whose call 0 is in use.
          def first_calls(value)
            case value
            in [String => name, 0, Integer, *keywords] then [name, *first_calls(keywords)]
            in Array then value.flat_map { |item| first_calls(item) }
            in Hash then first_calls(value.values)
            else []
            end
          end

          # A recurrent layer's first states follow its input, in one list.
          def name_states(layer)
            layer["inbound_nodes"].each do |call|
              if call["args"] in [[sequence, *states]]
                call["args"] = [sequence]
                call["kwargs"]["initial_state"] = states if states.any?
              end
              layer[RecurrentMasks::WITH_STATE] = true if call["kwargs"]["initial_state"]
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
