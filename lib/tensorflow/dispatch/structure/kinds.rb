# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Structure
      # The kinds of container. Each has the same five methods:
      #
      # - `keys(container)` and `values(container)`, in one order
      # - `map(container) { |value| ... }`: one like it, with the block's results as its values
      # - `rebuild(container) { |value| ... }`: as `map`, but always a new container
      # - `values_like(container, other)`: the other's values in the order of the container's keys,
      #   or nil if the other is of another kind or has other keys
      module Kinds
        # Arrays. Results with named items, such as top_k's, keep their class.
        module Arrays
          class << self
            def keys(array) = array.each_index.to_a
            def values(array) = array

            def map(array, &)
              items = array.map(&)
              array.instance_of?(Array) ? items : array.dup.replace(items)
            end
            alias rebuild map

            def values_like(array, other)
              other if other.is_a?(Array) && other.size == array.size
            end
          end
        end

        # Hashes.
        module Hashes
          class << self
            def keys(hash) = hash.keys
            def values(hash) = hash.values
            def map(hash, &) = hash.transform_values(&)
            alias rebuild map

            def values_like(hash, other)
              return unless other.is_a?(Hash) && other.size == hash.size

              other.values_at(*hash.keys) if hash.each_key.all? { |key| other.key?(key) }
            end
          end
        end

        # Ragged and sparse tensors, and their specs.
        module Composites
          class << self
            def keys(composite) = composite.components.each_index.to_a
            def values(composite) = composite.components
            def map(composite, &) = composite.with_components(composite.components.map(&))
            alias rebuild map

            def values_like(composite, other) = composite.components_of(other)
          end
        end

        # Instances of `Struct`, and of `Data` from Ruby 3.2 on. They are read and made by Ruby's
        # own methods, since a member may have any name and `initialize` any parameters.
        class Records
          CLASS = Kernel.instance_method(:class)
          INSTANCE_VARIABLES = Kernel.instance_method(:instance_variables)
          SINGLETON_METHODS = Kernel.instance_method(:singleton_methods)

          def initialize(base)
            @to_h = base.instance_method(:to_h)
          end

          def keys(record) = @to_h.bind_call(record).keys
          def values(record) = @to_h.bind_call(record).values

          # A record whose leaves stay the same is not copied, so a traced block can still assign
          # to a Struct of variables.
          def map(record, &)
            before = @to_h.bind_call(record)
            after = before.transform_values(&)
            same_leaves?(before.values, after.values) ? record : with_members(record, after)
          end

          def rebuild(record, &)
            with_members(record, @to_h.bind_call(record).transform_values(&))
          end

          def values_like(record, other)
            values(other) if other.instance_of?(class_of(record))
          end

          # A copy of such a record would be wrong. An instance variable may have been computed from
          # the old members, and singleton methods would be lost.
          def more_than_members?(record)
            INSTANCE_VARIABLES.bind_call(record).any? || SINGLETON_METHODS.bind_call(record).any?
          end

          private

          def class_of(record) = CLASS.bind_call(record)

          # Other containers are always made anew, so they count by what they hold.
          def same_leaves?(before, after)
            return true if before.equal?(after)

            kind = Kinds.of(before)
            return false unless [Arrays, Hashes].include?(kind)

            kind.values(before).zip(kind.values(after)).all? { |pair| same_leaves?(*pair) }
          end

          def with_members(record, members)
            return struct_with_members(record, members) if record.is_a?(Struct)

            result = class_of(record).allocate
            ::Data.instance_method(:initialize).bind_call(result, **members)
            result
          end

          def struct_with_members(struct, members)
            result = struct.dup
            assign = Struct.instance_method(:[]=)
            members.each { |name, value| assign.bind_call(result, name, value) }
            result
          end
        end

        STRUCTS = Records.new(Struct)
        # Before Ruby 3.2, a class with no instances stands in.
        DATA_CLASS = RUBY_VERSION >= "3.2" ? ::Data : Class.new(Struct)
        DATA = Records.new(DATA_CLASS)

        class << self
          # The object's kind, or nil for a leaf.
          def of(object)
            kind = by_class(object)
            return kind unless kind.is_a?(Records)

            kind if container_record?(object)
          end

          # The kind of a Struct or a Data, whatever it holds. It is nil for anything else.
          def record_kind(object)
            kind = by_class(object)
            kind if kind.is_a?(Records)
          end

          private

          # A new kind of container gets a line here.
          def by_class(object)
            case object
            when Array then Arrays
            when Hash then Hashes
            when TensorLike, Numeric, String then nil
            when Composite then Composites
            when Struct then STRUCTS
            when DATA_CLASS then DATA
            end
          end

          # A record with no tensor in it is some setting of the user's, whose numbers must stay
          # numbers. One that contains itself cannot be copied. Both are leaves.
          def container_record?(record)
            catch(:too_deep) { holds_tensor?(record, 0) }
          end

          # It looks at every value, so that it also finds a cycle behind the first tensor.
          def holds_tensor?(object, depth)
            kind = by_class(object)
            return (object in TensorLike) unless kind
            return false if kind.is_a?(Records) && kind.more_than_members?(object)

            throw :too_deep, false if depth > MAX_DEPTH
            kind.values(object).count { |value| holds_tensor?(value, depth + 1) }.positive?
          end
        end
      end
    end
  end
end
