# frozen_string_literal: true

# Making tensors.
module TensorFlow
  class << self
    # A tensor of a number, a String, a boolean, nested Arrays of those, or a Numo array.
    #
    # Without `dtype:`, Integers give `:int32` (`:int64` if one does not fit) and Floats give
    # `:float`. Floats round to the dtype's precision, and any other loss raises. `shape:` reshapes
    # a list, or repeats a single value.
    #
    # @example
    #   Tf.constant([1, 2.5]).dtype                # => :float
    #   Tf.constant([1, 2, 3, 4], shape: [2, 2])   # => [[1, 2], [3, 4]]
    #   Tf.constant(7, dtype: :double, shape: [2]) # => [7.0, 7.0]
    #   Tf.constant(300, dtype: :uint8)            # raises Tf::InvalidArgumentError
    def constant(value, dtype: nil, shape: nil, name: nil)
      result = tensor(value, dtype && Native.dtype(dtype))
      result = constant_in_shape(result, shape) if shape
      builder = Dispatch::Scope.current.builder
      return result unless builder
      return builder.label([result], name).first if result.is_a?(SymbolicTensor) || tensor?(value)

      builder.constant(result, name)
    end

    # A tensor of the value, as `constant` makes it. A tensor is returned as it is, and a variable
    # is read.
    #
    # `dtype:` is a demand: a tensor of another dtype raises. `dtype_hint:` applies only to a plain
    # value that fits it.
    #
    # @example
    #   Tf.convert_to_tensor(3, dtype_hint: :int64).dtype   # => :int64
    #   Tf.convert_to_tensor(0.5, dtype_hint: :int64).dtype # => :float
    def convert_to_tensor(value, dtype: nil, dtype_hint: nil)
      return tensor(value, dtype) if dtype || dtype_hint.nil? || tensor?(value)

      hint = Native.dtype(dtype_hint)
      begin
        tensor(value, hint)
      rescue InvalidArgumentError
        tensor(value)
      end
    end

    # A tensor of the shape `dims` in which every element is the scalar `value`, and has its dtype.
    #
    # @example
    #   Tf.fill([2, 2], "a") # => [["a", "a"], ["a", "a"]]
    def fill(dims, value) = op(:Fill, as_shape(dims), value)

    # A tensor of zeros: false for `:bool`, and empty for `:string`. A single Integer as `shape` is
    # the length of a vector.
    #
    # It is **int32** unless `dtype:` is given, whereas Python's is float32.
    #
    # @example
    #   Tf.zeros([2, 2])           # => [[0, 0], [0, 0]]
    #   Tf.zeros(2, dtype: :float) # => [0.0, 0.0]
    def zeros(shape, dtype: :int32)
      warn_of_two_sizes(:zeros, shape, dtype) if dtype.is_a?(Integer)
      dtype = Native.dtype(dtype)
      Dispatch::PlainBytes.zeros(shape, dtype) ||
        fill(shape, tensor(dtype == :string ? "" : 0, dtype))
    end

    # A tensor of ones, or of true for `:bool`. A single Integer as `shape` is the length of a
    # vector.
    #
    # It is **int32** unless `dtype:` is given, whereas Python's is float32.
    #
    # @example
    #   Tf.ones([1, 2])           # => [[1, 1]]
    #   Tf.ones(2, dtype: :float) # => [1.0, 1.0]
    def ones(shape, dtype: :int32)
      warn_of_two_sizes(:ones, shape, dtype) if dtype.is_a?(Integer)
      fill(shape, tensor(1, dtype))
    end

    # Zeros in the shape of `input`, and of its dtype unless `dtype:` is given.
    #
    # @example
    #   Tf.zeros_like([1.5, 2.5]) # => [0.0, 0.0]
    def zeros_like(input, dtype: nil)
      input = tensor(input)
      zeros(shape_of(input), dtype: dtype || input.dtype)
    end

    # Ones in the shape of `input`, and of its dtype unless `dtype:` is given.
    #
    # @example
    #   Tf.ones_like([1.5, 2.5], dtype: :bool) # => [true, true]
    def ones_like(input, dtype: nil)
      input = tensor(input)
      ones(shape_of(input), dtype: dtype || input.dtype)
    end

    # A matrix with ones on its diagonal and zeros elsewhere. It is square unless `num_columns:` is
    # given. With `batch_shape:`, the result has those dimensions in front, and is full of copies.
    #
    # @example
    #   Tf.eye(2)                                         # => [[1.0, 0.0], [0.0, 1.0]]
    #   Tf.eye(2, num_columns: 3, batch_shape: [4]).shape # => [4, 2, 3]
    def eye(num_rows, num_columns: nil, batch_shape: nil, dtype: :float)
      batch = tensor(batch_shape || [], :int32)
      matrix = tensor([num_rows, num_columns || num_rows], :int32)
      op(:MatrixBandPart, ones(concat([batch, matrix], 0), dtype:), 0, 0)
    end

    # Turns each index into a vector of length `depth` that is 1 at that index and 0 elsewhere. An
    # index outside `0...depth` gives all zeros.
    #
    # `on_value:` and `off_value:` replace the 1 and the 0. The result has their dtype, or `dtype:`,
    # or else `:float`. The new axis is the last, unless `axis:` says where it goes.
    #
    # @example
    #   Tf.one_hot([1, -1], 2)                       # => [[0.0, 1.0], [0.0, 0.0]]
    #   Tf.one_hot(2, 3, on_value: 5, off_value: -5) # => [-5, -5, 5]
    def one_hot(indices, depth, on_value: nil, off_value: nil, axis: nil, dtype: nil)
      given = [on_value, off_value].compact
      dtype ||= given.empty? ? :float : unify(*given).first.dtype
      dtype = Native.dtype(dtype)
      on = tensor(on_value.nil? ? 1 : on_value, dtype)
      off = tensor(off_value.nil? ? 0 : off_value, dtype)
      op(:OneHot, indices, depth, on, off, axis:)
    end

    # Turns each length into a vector that starts with that many trues and is false after them.
    # The vectors have `maxlen:` elements, by default as many as the greatest length.
    #
    # @example
    #   Tf.sequence_mask([1, 2])                        # => [[true, false], [true, true]]
    #   Tf.sequence_mask([2], maxlen: 3, dtype: :int32) # => [[1, 1, 0]]
    def sequence_mask(lengths, maxlen: nil, dtype: :bool)
      lengths = tensor(lengths)
      maxlen = maxlen ? ranked(maxlen, 0, "maxlen") : maximum(reduce_max(lengths), 0)
      positions = range(maxlen)
      limits = cast(expand_dims(lengths, -1), maxlen.dtype)
      cast(positions < limits, dtype)
    end

    # The seconds since the Unix epoch, as a `:double` scalar. A traced function reads the clock on
    # each call, whereas `Time.now` would be fixed into the trace.
    def timestamp = op(:Timestamp)

    private

    # Numo's `zeros(2, 3)` is a matrix. Here, as in Python, the 3 is the number of a dtype.
    def warn_of_two_sizes(name, shape, dtype)
      return unless shape.is_a?(Integer)

      advice = "#{dtype} is taken as a dtype; for a matrix, use Tf.#{name}([#{shape}, #{dtype}])"
      Dispatch::CallSite.warn_once(Dispatch::CallSite.outside_gem, advice)
    end

    # A single size stands for the shape of a vector.
    def as_shape(shape)
      single = shape.is_a?(Integer) || (shape.is_a?(Tensor) && shape.shape == [])
      single ? [shape] : shape
    end

    # Values that are known are shaped at once, so that a graph gets just one node for them.
    def constant_in_shape(values, shape)
      builder = Dispatch::Scope.current.builder if values.is_a?(SymbolicTensor)
      Dispatch::Scope.with(builder:) do
        sizes = as_shape(shape)
        if values.element_count == 1
          op(:Fill, sizes, op(:Reshape, values, []))
        else
          op(:Reshape, values, sizes)
        end
      end
    end
  end
end
