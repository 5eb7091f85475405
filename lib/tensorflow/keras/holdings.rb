# frozen_string_literal: true

module TensorFlow
  module Keras
    # Finds the variables and modules in a layer's instance variables, inside any of Ruby's collections.
    module Holdings
      class << self
        def of(object) = object.instance_variables.to_h { |name| [name, object.instance_variable_get(name)] }

        def set?(value) = defined?(::Set) && value.is_a?(::Set)
        def record?(value) = value.is_a?(Struct) || (defined?(::Data) && value.is_a?(::Data))
        def collection?(value) = value.is_a?(Array) || value.is_a?(Hash) || record?(value) || set?(value)

        def state?(value) = within(value).any? { |item| item.is_a?(Variable) || item.is_a?(Module) }

        # The value and all that is in it, each once. It does not look into modules.
        def within(value)
          found = {}.compare_by_identity
          stack = [value]
          until stack.empty?
            item = stack.pop
            stack.concat(items(item).select { |inner| worth_a_look?(inner) }) unless found.key?(item)
            found[item] = true
          end
          found.keys
        end

        # The value in Arrays and Hashes alone, which is what a checkpoint can name.
        def plain(value, seen = nil)
          return value unless collection?(value)
          return value if Tracking::Tree.branch?(value) && items(value).none? { |item| collection?(item) }

          seen ||= {}.compare_by_identity
          seen.fetch(value) do
            seen[value] = nil # Ends a circle.
            seen[value] = (plain_collection(value, seen) if Tracking::Tree.branch?(value) || state?(value))
          end
        end

        # Two Hashes of named things as one. The second wins a name, and the state that it displaces gets another.
        def merge(first, second)
          displaced = first.select { |name, value| second.key?(name) && !value.equal?(second[name]) && state?(value) }
          first.merge(second, displaced.transform_keys { |name| "@#{name}" })
        end

        private

        def worth_a_look?(value) = Tracking::Tree.branch?(value) || collection?(value)
        def listed?(value) = value.is_a?(Array) || set?(value)

        def items(value)
          return [] unless collection?(value)

          listed?(value) ? value.to_a : value.to_h.values
        end

        def plain_collection(value, seen)
          return value.map { |item| plain(item, seen) } if listed?(value)

          value.to_h.transform_values { |item| plain(item, seen) }
        end
      end
    end
    private_constant :Holdings
  end
end
