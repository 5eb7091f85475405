# frozen_string_literal: true

module TensorFlow
  module Lookup
    # Checks and converts what the tables and their initializers are given.
    module Arguments
      extend Dispatch::Support

      # For each dtype of keys, those of the values that TensorFlow has a kernel for.
      VALUE_DTYPES = {
        string: %i[int32 int64 float double string bool],
        int64: %i[int32 int64 float double string],
        int32: %i[int32 float double string]
      }.freeze

      class << self
        public :brief, :invalid!, :known, :known_integer, :tensor

        # An eager tensor, since a table is filled once, when it is made.
        def constant(value, dtype, name)
          given = refusals_about(name) { tensor(value, dtype) }
          return given unless given.is_a?(SymbolicTensor)

          given.constant ||
            invalid!("#{name} must be known when the table is made, not only when the graph runs")
        end

        def count(value, name)
          count = known_integer(value, name)
          count.positive? ? count : invalid!("#{name} must be 1 or more, got #{count}")
        end

        def check_dtypes(key_dtype, value_dtype)
          allowed = VALUE_DTYPES[key_dtype]
          invalid!("a table's keys are string, int64 or int32, got #{key_dtype}") unless allowed
          return if allowed.include?(value_dtype)

          invalid!("with #{key_dtype} keys, a table's values are one of #{allowed.join(", ")}; " \
                   "got #{value_dtype}. Change key_dtype: or value_dtype:")
        end

        def check_initializer(given)
          return if given in KeyValueTensorInitializer | TextFileInitializer

          invalid!("initializer must be a KeyValueTensorInitializer or a TextFileInitializer, " \
                   "got #{brief(given)}")
        end

        # Yields the keys as one tensor, and lays the block's values out as the keys were.
        def map_keys(keys, dtype)
          composite = keys.is_a?(Dispatch::Structure::Composite)
          values = yield refusals_about("keys") { tensor(composite ? keys.elements : keys, dtype) }
          composite ? keys.with_elements(values) : values
        end
      end
    end
    private_constant :Arguments
  end
end
