# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Numo arrays in and out, with one copy of the bytes. Numo itself is optional.
    module NumoBridge
      extend Support

      CLASS_NAMES = {
        float: :SFloat, double: :DFloat, complex64: :SComplex, complex128: :DComplex,
        int8: :Int8, int16: :Int16, int32: :Int32, int64: :Int64,
        uint8: :UInt8, uint16: :UInt16, uint32: :UInt32, uint64: :UInt64
      }.freeze
      # Dtypes that Numo lacks, and one that holds all their values.
      WIDER = {half: :float, bfloat16: :float, bool: :uint8}.freeze

      class << self
        def array?(value) = defined?(::Numo::NArray) && value.is_a?(::Numo::NArray)

        def to_tensor(array, dtype)
          return Native.convert(array.to_a, dtype) if array.is_a?(::Numo::RObject)

          own = dtype_of(array)
          shape = array.shape.empty? && array.empty? ? [0] : array.shape
          result = Native.from_numo(dense(array), own, shape)
          dtype.nil? || dtype == own ? result : Scope.eagerly { retype(result, dtype) }
        rescue RuntimeError => e
          invalid!("cannot read the Numo array: #{e.message}")
        end

        def from_tensor(tensor)
          load_numo
          return objects(tensor) if tensor.dtype == :string

          wide = widened(tensor)
          # A quantized dtype, such as qint8, goes as its plain integer.
          name = CLASS_NAMES[wide.dtype.name.delete_prefix("q").to_sym]
          invalid!("Numo has no type for #{tensor.dtype}") unless name
          array = ::Numo.const_get(name).new(tensor.shape).allocate
          Native.copy_to_numo(wide, array)
          tensor.dtype == :bool ? ::Numo::Bit.cast(array) : array
        end

        private

        def load_numo
          Loading.library("numo/narray") unless defined?(::Numo::NArray)
        rescue LoadError
          raise FailedPreconditionError,
                "Tensor#numo needs the numo-narray gem; add it to your Gemfile"
        end

        def dtype_of(array)
          return :bool if array.is_a?(::Numo::Bit)

          CLASS_NAMES.keys.find { |dtype| array.is_a?(::Numo.const_get(CLASS_NAMES[dtype])) }
        end

        def widened(tensor)
          wider = WIDER[tensor.dtype]
          return tensor unless wider
          return Native.from_binary(tensor.to_binary, wider, tensor.shape) if tensor.dtype == :bool

          Scope.eagerly do
            next PlainBytes.convert(tensor, wider) if PlainBytes.spares_library?

            op(:Cast, tensor, DstT: wider)
          end
        end

        def dense(array)
          return ::Numo::UInt8.cast(array) if array.is_a?(::Numo::Bit)

          array.contiguous? ? array : array.dup
        end

        def objects(tensor) = ::Numo::RObject.new(tensor.shape).store(tensor.value)

        # Rounding to a float is allowed. Anything else must survive the way back, or it is
        # converted as plain values, whose error names the element.
        def retype(source, dtype)
          return PlainBytes.convert(source, dtype) if dtype != :string && PlainBytes.spares_library?

          unless [source.dtype, dtype].intersect?(%i[string bool])
            result = op(:Cast, source, DstT: dtype)
            return result if lossless?(source, result)
          end
          op(:Reshape, Native.convert(source.value, dtype), source.shape)
        end

        def lossless?(source, result)
          if integer?(result)
            same_numbers = cast_to(result, :double) == cast_to(source, :double)
            return same_numbers && round_trips?(source, result)
          end
          return false if complex?(source) || !float?(result)

          # Rounding must not overflow to infinity.
          source = cast_to(source, :float) unless float?(source)
          op(:IsFinite, result) == op(:IsFinite, source)
        end

        def round_trips?(source, result) = op(:Cast, result, DstT: source.dtype) == source
      end
    end
  end
end
