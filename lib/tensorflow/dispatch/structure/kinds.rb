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

        # Instances of `Struct`, and of `Data` from Ruby 3.2 on. They are read and made by Ruby's
        # own methods, since a member may have any name and `initialize` any parameters.
        class Records
          def initialize(base)
            @to_h = base.instance_method(:to_h)
          end

          def keys(record) = @to_h.bind_call(record).keys
          def values(record) = @to_h.bind_call(record).values

          # A record that would not change is given back itself: it may have state of its own.
          def map(record, &)
            before = @to_h.bind_call(record)
            after = before.transform_values(&)
            same_leaves?(before.values, after.values) ? record : copy(record, after)
          end

          def rebuild(record, &) = copy(record, @to_h.bind_call(record).transform_values(&))

          def values_like(record, other)
            values(other) if other.instance_of?(class_of(record))
          end

          private

          def class_of(record) = Kernel.instance_method(:class).bind_call(record)

          # Arrays and Hashes are always made anew, so they count by what they hold.
          def same_leaves?(before, after)
            return true if before.equal?(after)
            return false unless before in Array | Hash

            kind = Kinds.of(before)
            kind.values(before).zip(kind.values(after)).all? { |pair| same_leaves?(*pair) }
          end

          def copy(record, members)
            return copy_struct(record, members) if record.is_a?(Struct)

            result = class_of(record).allocate
            ::Data.instance_method(:initialize).bind_call(result, **members)
            result
          end

          def copy_struct(struct, members)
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
          # The object's kind, or nil for a leaf. A Struct with no tensor in it is a leaf: it is
          # some setting of the user's, whose numbers must stay numbers.
          def of(object)
            case object
            when Array then Arrays
            when Hash then Hashes
            when TensorLike, Numeric then nil
            else
              kind = record_kind(object)
              kind if kind && holds_tensor?(object)
            end
          end

          # The kind of a Struct or a Data, whatever it holds. It is nil for anything else.
          def record_kind(object)
            case object
            when Struct then STRUCTS
            when DATA_CLASS then DATA
            end
          end

          private

          # Without recursion, since such a Struct may refer to itself.
          def holds_tensor?(record)
            seen = {}.compare_by_identity
            stack = [record]
            until stack.empty?
              object = stack.pop
              return true if object in TensorLike

              kind = (object in Array | Hash) ? of(object) : record_kind(object)
              next if kind.nil? || seen.key?(object)

              seen[object] = true
              stack.concat(kind.values(object))
            end
            false
          end
        end
      end
    end
  end
end
