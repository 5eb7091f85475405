# frozen_string_literal: true

module TensorFlow
  module Keras
    # Reductions, running totals and sorting along axes.
    module Ops
      class << self
        # The sum along one axis or several, and by default along all. `keepdims:` leaves each of
        # those axes in place, with size 1. The other reductions take both in the same way.
        #
        # @example
        #   Tf::Keras::Ops.sum([[true, true], [true, false]], axis: 1) # => [2, 1]
        def sum(x, axis: nil, keepdims: false) = Math.reduce_sum(widened(x), axis:, keepdims:)

        # The product, computed in `dtype:` if that is given.
        def prod(x, axis: nil, keepdims: false, dtype: nil)
          Math.reduce_prod(dtype ? cast(x, dtype) : widened(x), axis:, keepdims:)
        end

        # The mean. Integers give floats.
        def mean(x, axis: nil, keepdims: false) = Math.reduce_mean(floating(x), axis:, keepdims:)

        # The variance.
        def var(x, axis: nil, keepdims: false) = Math.reduce_variance(floating(x), axis:, keepdims:)

        # The standard deviation.
        def std(x, axis: nil, keepdims: false) = Math.reduce_std(floating(x), axis:, keepdims:)

        # The greatest element, or `initial:` if that is greater.
        def max(x, axis: nil, keepdims: false, initial: nil)
          greatest = Math.reduce_max(counted(x), axis:, keepdims:)
          cast_to(initial ? maximum(greatest, initial) : greatest, tensor(x).dtype)
        end

        # The least element, or `initial:` if that is less.
        def min(x, axis: nil, keepdims: false, initial: nil)
          least = Math.reduce_min(counted(x), axis:, keepdims:)
          cast_to(initial ? minimum(least, initial) : least, tensor(x).dtype)
        end

        # As `max`, without `initial:`.
        def amax(x, axis: nil, keepdims: false) = max(x, axis:, keepdims:)

        # As `min`, without `initial:`.
        def amin(x, axis: nil, keepdims: false) = min(x, axis:, keepdims:)

        # Whether all elements are true.
        def all(x, axis: nil, keepdims: false)
          Math.reduce_all(cast_to(x, :bool), axis:, keepdims:)
        end

        # Whether any element is true.
        def any(x, axis: nil, keepdims: false)
          Math.reduce_any(cast_to(x, :bool), axis:, keepdims:)
        end

        # `log(sum(exp(x)))`, without overflow.
        def logsumexp(x, axis: nil, keepdims: false)
          Math.reduce_logsumexp(floating(x), axis:, keepdims:)
        end

        # The place of the greatest element along an axis, or else in the flattened x, as int32.
        def argmax(x, axis: nil, keepdims: false) = place_of(:argmax, tensor(x), axis, keepdims)

        # As `argmax`, for the least element.
        def argmin(x, axis: nil, keepdims: false) = place_of(:argmin, tensor(x), axis, keepdims)

        # The running sums along an axis, or else of the flattened x.
        def cumsum(x, axis: nil, dtype: nil)
          Math.cumsum(*along(counted(dtype ? cast(x, dtype) : x), axis))
        end

        # As `cumsum`, for products.
        def cumprod(x, axis: nil, dtype: nil)
          Math.cumprod(*along(counted(dtype ? cast(x, dtype) : x), axis))
        end

        # Sorts along an axis, least first. With `axis: nil`, x is flattened.
        def sort(x, axis: -1) = cast_to(Tf.sort(*along(counted(x), axis)), tensor(x).dtype)

        # The places of the elements in the order that `sort` gives.
        def argsort(x, axis: -1) = Tf.argsort(*along(counted(x), axis))

        private

        # x and the axis to work along. Without an axis, that is the only one of the flattened x.
        def along(x, axis) = axis.nil? ? [ravel(x), 0] : [tensor(x), axis]

        def place_of(function, x, axis, keepdims)
          places = Math.public_send(function, *along(x, axis), output_type: :int32)
          return places unless keepdims

          axis ? Tf.expand_dims(places, axis) : Tf.reshape(places, [1] * rank_of(x))
        end
      end
    end
  end
end
