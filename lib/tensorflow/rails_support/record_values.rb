# frozen_string_literal: true

module TensorFlow
  module RailsSupport
    # Turns the tensors in what is given to Active Record into their values. Every write and query
    # of an app comes through here, so whatever holds no tensor is passed on as the same object.
    module RecordValues
      NUMBER_COLUMNS = %i[integer float decimal boolean].freeze
      TEXT_COLUMNS = %i[string text].freeze

      class << self
        def of(object)
          return object unless holds_tensor?(object)

          case object
          when TensorMethods::Operand then object.value
          when Range then Range.new(of(object.begin), of(object.end), object.exclude_end?)
          when Array, Hash then Dispatch::Structure.map(object) { |leaf| of(leaf) }
          else of(object.to_a)
          end
        end

        # A prediction for one record often has shape [1]. Active Record would make 0.0 or true of
        # that Array, so a column of single values gets the element.
        def for_attribute(model, name, object)
          return of(object) unless object.is_a?(TensorMethods::Operand)

          column = scalar_column(model, name)
          return object.to_a.flatten.first if column && object.element_count == 1

          value = object.value
          return value unless NUMBER_COLUMNS.include?(column)

          raise InvalidArgumentError,
                "#{model}##{name} holds one #{column}, got a tensor of shape #{object.shape}"
        end

        def for_attributes(model, attributes)
          return attributes unless attributes.is_a?(Hash) && holds_tensor?(attributes)

          attributes.to_h { |name, object| [name, for_attribute(model, name, object)] }
        end

        private

        def holds_tensor?(object, seen = nil)
          case object
          when TensorMethods::Operand then true
          when Range then holds_tensor?(object.begin) || holds_tensor?(object.end)
          when Array, Hash, Set then any_item_holds_tensor?(object, seen)
          else false
          end
        end

        def any_item_holds_tensor?(collection, seen)
          # A collection may contain itself.
          seen ||= Set.new.compare_by_identity
          return false unless seen.add?(collection)

          items = collection.is_a?(Hash) ? collection.values : collection
          items.any? { |item| holds_tensor?(item, seen) }
        end

        # The kind of a column of single values, such as :decimal, or nil. Serialized columns and
        # PostgreSQL's arrays report such a kind too, but take lists.
        def scalar_column(model, name)
          type = model.type_for_attribute(model.attribute_alias(name) || name.to_s)
          return if type.respond_to?(:coder) || type.force_equality?([])

          type.type if NUMBER_COLUMNS.include?(type.type) || TEXT_COLUMNS.include?(type.type)
        end
      end
    end
  end
end
