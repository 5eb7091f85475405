# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # The values in a call of a layer or an op that JSON has no form for, as Keras writes them.
      module Arguments
        class << self
          def write(value)
            case value
            when :ellipsis then tagged("__ellipsis__")
            when Operations::Slice
              bounds = {"start" => value.start, "stop" => value.stop, "step" => value.step}
              tagged("__slice__", bounds)
            when Tensor
              dtype = Operations::Promotion.keras_name(value.dtype)
              tagged("__tensor__", "value" => value.value, "dtype" => dtype)
            else Catalog.dump(value)
            end
          end

          # nil for any other Hash.
          def read(described)
            config = described["config"]
            case described["class_name"]
            when "__ellipsis__" then :ellipsis
            when "__slice__" then slice(config.values_at("start", "stop", "step"))
            when "__tensor__", "__numpy__" then Tf.constant(config["value"], dtype: config["dtype"])
            end
          end

          private

          def tagged(class_name, config = {}) = {"class_name" => class_name, "config" => config}

          def slice(bounds)
            return Operations::Slice.new(*bounds) if bounds.compact.all?(Integer)

            raise UnimplementedError, "a slice in a model must have fixed Integers for bounds"
          end
        end
      end
    end
  end
end
