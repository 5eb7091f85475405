# frozen_string_literal: true

module TensorFlow
  module Keras
    # Copies the values that a config can give back as they were.
    module Storable
      MAX_VALUES = 100_000

      # Stands for any other value, and says what it was, as in "a Range". So a copy holds on to
      # nothing large.
      class Lost < String
      end

      # Copies by name. Marshal cannot take a lambda, so it loses the entries that have one.
      class Table < Hash
        def marshal_dump
          transform_values do |value|
            has_code = Dispatch::Structure.flatten(value).any? { |leaf| leaf in Proc | Method }
            has_code ? Lost.new("a lambda, which Marshal has left out,") : value
          end
        end

        def marshal_load(entries) = replace(entries)
      end

      class << self
        # A Table with a copy of each value, or else a Lost. Keras's objects are not copied.
        def table(values)
          Table[values.transform_values { |value| catch(:lost) { copy(value, [0], 0) } }]
        end

        private

        def copy(value, counter, depth)
          too_many = (counter[0] += 1) > MAX_VALUES || depth >= Dispatch::Structure::MAX_DEPTH / 2
          lose("too many values") if too_many
          inner = ->(item) { copy(item, counter, depth + 1) }
          return value.map(&inner) if value.instance_of?(Array)
          return copy_leaf(value) unless value.instance_of?(Hash)

          check_hash(value)
          value.transform_values(&inner)
        end

        def check_hash(hash)
          lose("a Hash with a default") if hash.default || hash.default_proc
          return if hash.each_key.all? { |key| key in String | Symbol }

          lose("a Hash with keys other than Strings and Symbols")
        end

        def copy_leaf(value)
          case value
          when Integer, Float, Symbol, true, false, nil, Configurable, KerasTensor, Proc, Method
            value
          when String then value.dup
          else value.equal?(Saving::SteepHardSigmoid) ? value : lose("a #{value.class}")
          end
        end

        def lose(what) = throw(:lost, Lost.new(what))
      end
    end
    private_constant :Storable
  end
end
