# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # JSON turns a Symbol into a String, which a program's own code would not take for the same.
      # So a file lists where they were, beside the values and under keys that Python ignores.
      module Symbols
        VALUES = "ruby_symbols"
        KEYS = "ruby_symbol_keys"

        class << self
          # The entries that list the paths to the Symbols within the value.
          def marks(value)
            found = Hash.new { |all, kind| all[kind] = [] }
            collect(value, [], found)
            {**found}
          end

          # The value with its Symbols back. `marks` is any Hash with those entries.
          def restore(value, marks)
            return value unless marks[VALUES] || marks[KEYS]

            values, keys = [VALUES, KEYS].map { |kind| (marks[kind] || []).to_h { [_1, true] } }
            rebuild(value, [], values, keys)
          end

          private

          def collect(value, path, found)
            Dispatch::Structure.check_depth(path.size)
            case value
            when Symbol then found[VALUES] << path
            when Array then value.each_with_index { |item, at| collect(item, [*path, at], found) }
            when Hash
              value.each do |key, item|
                found[KEYS] << [*path, key.name] if key.is_a?(Symbol)
                collect(item, [*path, key.to_s], found)
              end
            end
          end

          def rebuild(value, path, values, keys)
            case value
            when String then values[path] ? value.to_sym : value
            when Array
              value.each_with_index.map { |item, at| rebuild(item, [*path, at], values, keys) }
            when Hash
              value.to_h do |key, item|
                inner = [*path, key]
                [keys[inner] ? key.to_sym : key, rebuild(item, inner, values, keys)]
              end
            else value
            end
          end
        end
      end
    end
  end
end
