# frozen_string_literal: true

require_relative "symbols"

module TensorFlow
  module Keras
    module Saving
      # The entry in a config for an object of a registered class, or for a registered function.
      module CustomObject
        # Where the built-in objects within its config are found, by the last part of their module.
        HOMES = {
          "initializers" => Initializers, "regularizers" => Regularizers, "losses" => Losses,
          "constraints" => Constraints, "metrics" => Metrics, "optimizers" => Optimizers,
          "schedules" => Optimizers::Schedules
        }.freeze

        class << self
          # nil unless its class is registered.
          def write(object)
            registered_name = Registry.name_of(object.class)
            return unless registered_name

            config = config_of(object)
            {"module" => nil, "class_name" => class_name(object.class),
             "config" => Catalog.dump(config), "registered_name" => registered_name,
             **Symbols.marks(config)}
          end

          # nil unless it is registered.
          def function(callable)
            name = Registry.name_of(callable)
            name && {"module" => nil, "class_name" => "function", "config" => name,
                     "registered_name" => name}
          end

          # `found` is the class or the function that the entry names.
          def read(found, described)
            if found.is_a?(Class) == (described["class_name"] == "function")
              Backend.invalid!("#{Registry.name_in(described).inspect} must be a " \
                               "#{found.is_a?(Class) ? "lambda" : "class"}, got #{found.inspect}")
            end
            return found unless found.is_a?(Class)

            config = Settings.plain_dtype(described["config"] || {})
            found.from_config(Symbols.restore(config, described))
          end

          # What `from_config` needs. It may still hold Symbols, and objects such as layers.
          def config_of(object)
            config = own_config(object)
            return config unless Constructor.of(object.class)
            return checked(object, config) if own?(object, :get_config)

            GivenArguments.all(object)
            # The `get_config` of a built-in layer may have put its own values over the arguments.
            (object in Sequential | Functional) ? config : GivenArguments.add_to(config, object)
          end

          # The value with each entry within it turned into its object.
          def revive(value)
            return value.map { |item| revive(item) } if value.is_a?(Array)
            return value unless value.is_a?(Hash)
            return object_for(value) if value.key?("class_name") && value.key?("config")

            value.transform_values { |item| revive(item) }
          end

          # The object for an entry that names something registered. Other values stay as they are.
          def revive_registered(value)
            value.is_a?(Hash) && Registry.find(value) ? revive(value) : value
          end

          # The name that Python would give the class, on which the paths of weights depend.
          def class_name(klass) = klass.name&.split("::")&.last || Registry.short_name_of(klass)

          private

          # A class that has both methods answers for its config itself.
          def checked(object, config)
            names = config.transform_keys(ModelConstructor::ARGUMENT_KEYS.invert).keys
            GivenArguments.check(object, names) unless own?(object.class, :from_config)
            config
          end

          # Whether the program has written this method.
          def own?(receiver, name)
            file, = Kernel.instance_method(:method).bind_call(receiver, name).source_location
            !file.to_s.start_with?(Declaration::FOLDER)
          end

          def own_config(object)
            config = object.get_config
            return config.transform_keys(&:to_s) if config.is_a?(Hash)

            Backend.invalid!("#{object.class}#get_config must give a Hash, " \
                             "got #{Backend.brief(config)}")
          end

          def object_for(described)
            found = Registry.find(described)
            is_layer = found.is_a?(Class) && found < Layer
            return read(found, described) if found && !is_layer
            return built_in_function(described) if described["class_name"] == "function"

            home = HOMES[described["module"].to_s.split(".").last] unless found
            return home.get(described) if home

            layer = LayerConfig.read(described)
            BuildConfig.note(layer, described)
            layer.is_a?(Layers::InputLayer) ? layer.output : layer
          end

          # As an option such as `activation:` takes it: by its name, if it has one.
          def built_in_function(described)
            return SteepHardSigmoid if described == SteepHardSigmoid::DESCRIBED

            built_in = Registry::KERAS_MODULE.match?(described["module"].to_s)
            built_in ? described["config"] : Registry.refuse_unknown(described)
          end
        end
      end
    end
  end
end
