# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Turns category numbers into what a layer's `output_mode:` asks for.
      module Categories
        DTYPES = %w[float32 float64 int32 int64].freeze
        FORMER_MODES = {"binary" => "multi_hot", "tf-idf" => "tf_idf"}.freeze

        class << self
          # A check for `output_mode:` that allows these.
          def modes(*names)
            ->(mode, checks) { checks.choice(FORMER_MODES.fetch(mode.to_s, mode), names) }
          end

          # Keras's name for the dtype that a layer was given, or for the default of its mode.
          def dtype_name(dtype, mode)
            return mode.to_s.casecmp?("int") ? "int64" : "float32" unless dtype

            {"float" => "float32", "double" => "float64"}.fetch(dtype.to_s, dtype.to_s)
          end

          # Numbers from `width` on are left out, except in "int" mode.
          def encode(ids, mode, width, dtype, weights = nil)
            dtype = Native.dtype(dtype)
            return Backend.cast_to(ids, dtype) if mode == "int"

            ids = Backend.cast_to(ids, :int64)
            ids = Tf.reshape(ids, [1]) if Backend.rank_of(ids).zero?
            return one_hot(ids, width, dtype) if mode == "one_hot"
            return counts(ids, width, dtype, weights, mode == "multi_hot") if ids.num_dims <= 2

            # Keras pools more axes than two along the second.
            hot = Tf.one_hot(ids, width, dtype:)
            hot *= Tf.expand_dims(weights, -1) if weights
            mode == "count" ? Tf.reduce_sum(hot, axis: 1) : Tf.reduce_max(hot, axis: 1)
          end

          # The input, which must not hold strings.
          def numbers(inputs)
            x = Backend.tensor(inputs)
            Backend.invalid!("the input must be numbers, got strings") if x.dtype == :string
            x
          end

          private

          def one_hot(ids, width, dtype)
            ids = Tf.squeeze(ids, axis: -1) if ids.num_dims > 1 && ids.shape.last == 1
            Tf.one_hot(ids, width, dtype:)
          end

          def counts(ids, width, dtype, weights, binary_output)
            return lite_counts(ids, width, dtype, binary_output) if Backend.for_lite? && !weights

            # Empty weights tell the op to count, in their dtype.
            weights ||= Backend.tensor([], dtype)
            size = Backend.tensor(width, :int64)
            result = Backend.op(:DenseBincount, ids, size, weights, binary_output:)
            Tf.ensure_shape(result, [*ids.shape[...-1], width])
          end

          # Each row gets a spare column, for the numbers that are left out. A negative one fails.
          def lite_counts(ids, width, dtype, binary_output)
            *batch, _ = Backend.dims(ids)
            size = Backend.product([*batch, width + 1])
            starts = Tf.reshape(Tf.range(0, size, width + 1), [*batch, 1])
            columns = Backend.cast_to(Math.minimum(ids, width), :int32)
            places = Tf.reshape(Tf.where(ids < 0, -1, starts + columns), [-1])
            totals = Tf.scatter_nd(Tf.expand_dims(places, 1), Tf.ones_like(places), [size])
            totals = Tf.gather(Tf.reshape(totals, [*batch, width + 1]), Tf.range(width), axis: -1)
            Backend.cast_to(binary_output ? totals > 0 : totals, dtype)
          end
        end
      end
      private_constant :Categories
    end
  end
end
