# frozen_string_literal: true

module TensorFlow
  module Keras
    module Operations
      # Keras's rules for the dtype of a result. Ops is extended with these.
      module Promotion
        # Keras's names for the dtypes that have other names here.
        KERAS_NAMES = {float: "float32", double: "float64", half: "float16"}.freeze
        # The kinds of dtype, lowest first.
        KINDS = [/bool/, /int/, /float|double|half/, /complex/].freeze

        def self.keras_name(dtype)
          dtype = Native.dtype(dtype)
          KERAS_NAMES.fetch(dtype, dtype.name)
        end

        private

        # Tensors of one dtype. A Ruby number counts only if it is of a higher kind than the rest.
        def promoted(*values)
          values = values.map { |value| value.is_a?(Numeric) ? value : tensor(value) }
          numbers, tensors = values.partition { |value| value.is_a?(Numeric) }
          dtype = tensors.map(&:dtype).reduce { |one, other| common_dtype(one, other) } || :bool
          numbers.map { |number| tensor(number).dtype }.each do |own|
            dtype = common_dtype(dtype, own) if kind_of_dtype(own) > kind_of_dtype(dtype)
          end
          values.map { |value| as_dtype(value, dtype) }
        end

        # As `promoted`, with a Ruby number as an int32 or a float32.
        def promoted_tensors(*values) = promoted(*values.map { |value| tensor(value) })

        # Integers and bools become floats.
        def floating(x)
          x = tensor(x)
          return x unless integer?(x) || x.dtype == :bool

          cast_to(x, x.dtype.end_with?("64") ? :double : :float)
        end

        # Bools become int32.
        def counted(x)
          x = tensor(x)
          x.dtype == :bool ? cast_to(x, :int32) : x
        end

        # Bools and small integers get 32 bits, so that a sum or a product has room.
        def widened(x)
          x = counted(x)
          return x unless integer?(x) && bits_of(x.dtype) < 32

          cast_to(x, x.dtype.start_with?("u") ? :uint32 : :int32)
        end

        def common_dtype(one, other)
          return one if one == other

          lower, higher = [one, other].sort_by { |dtype| kind_of_dtype(dtype) }
          return :complex128 if lower == :double && higher == :complex64
          return higher if kind_of_dtype(lower) < kind_of_dtype(higher)
          return common_integer(one, other) if one.match?(/int/)

          bits_of(one) == bits_of(other) ? :float : [one, other].max_by { |dtype| bits_of(dtype) }
        end

        # A result has 64 bits only if an operand has.
        def common_integer(*dtypes)
          unsigned, signed = dtypes.partition { |dtype| dtype.start_with?("u") }.map(&:first)
          return dtypes.max_by { |dtype| bits_of(dtype) } unless unsigned && signed
          return :float if unsigned == :uint64

          :"int#{[bits_of(signed), [2 * bits_of(unsigned), 32].min].max}"
        end

        # Strings and the like come last, and their ops refuse what does not fit.
        def kind_of_dtype(dtype) = KINDS.index { |kind| dtype.match?(kind) } || KINDS.size
        def bits_of(dtype) = Promotion.keras_name(dtype)[/\d+/].to_i
      end
    end
  end
end
