# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Reads tensors where Ruby needs a plain value: as a condition or a key, or to compare with.
    module PlainValues
      extend Dispatch::Support

      class << self
        # The object with each tensor in it replaced by its value.
        def of(object)
          Dispatch::Structure.map(object) { |leaf| tensor?(leaf) ? leaf.value : leaf }
        end

        # The object itself, unless it is a bool tensor that holds false.
        def condition(object)
          return object unless tensor?(object) && object.dtype == :bool

          elements = object.to_a.flatten
          return elements.first && object if elements.size == 1

          invalid!("a bool tensor of shape #{object.shape} is neither true nor false; " \
                   "ask it any? or all?")
        end

        # What to compare values of this dtype with. As in `eq`, 0.1 means the nearest number that
        # the dtype has.
        def in_precision_of(dtype, wanted)
          Dispatch::Structure.map(wanted) do |leaf|
            case leaf
            when Tensor, Variable then leaf.value
            when Range then rounded_range(leaf, dtype)
            when Numeric then rounded(leaf, dtype)
            else leaf
            end
          end
        end

        # As `item == wanted`. An item is a tensor, or whatever an Enumerator made of tensors.
        def same?(wanted, item)
          return compare(:==, wanted, item) if tensor?(item)
          return item == of(wanted) unless item.is_a?(Array)

          parts = tensor?(wanted) ? wanted.value : wanted
          return false unless parts.is_a?(Array) && parts.size == item.size

          parts.zip(item).all? { |wanted_part, part| same?(wanted_part, part) }
        end

        # As `pattern === item`.
        def match?(pattern, item)
          case pattern
          when Proc, Method then condition(pattern.call(item))
          when ::Module then item.is_a?(pattern) || of(item).is_a?(pattern)
          when Array, Tensor, Variable then same?(pattern, item)
          else
            return compare(:===, pattern, item) if tensor?(item)

            pattern === item # rubocop:disable Style/CaseEquality
          end
        end

        private

        def compare(operator, wanted, tensor)
          wanted = in_precision_of(tensor.dtype, wanted)
          value = tensor.value
          if value.is_a?(Array) && !wanted.is_a?(Array)
            invalid!("cannot compare #{brief(wanted)} with a row of shape #{tensor.shape}; " \
                     "flatten the tensor first")
          end
          wanted.public_send(operator, value)
        end

        def rounded_range(range, dtype)
          first = in_precision_of(dtype, range.begin)
          last = in_precision_of(dtype, range.end)
          Range.new(first, last, range.exclude_end?)
        end

        def rounded(number, dtype)
          real_dtype = Dispatch::Support::COMPLEX.fetch(dtype, dtype)
          return number unless Dispatch::Support::FLOATS.include?(real_dtype)

          Native.convert(number, dtype).value
        rescue InvalidArgumentError
          # It is beyond the dtype's range, so it equals no element, and still orders rightly.
          number
        end
      end
    end
  end
end
