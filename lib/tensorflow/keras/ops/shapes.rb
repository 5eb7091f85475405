# frozen_string_literal: true

module TensorFlow
  module Keras
    # The shapes and dtypes of tensors, and the order of their axes.
    module Ops
      class << self
        # The size of each axis. One that is not known yet is a scalar tensor, or nil for a
        # KerasTensor.
        def shape(x) = x.is_a?(KerasTensor) ? x.shape : dims(tensor(x))

        # The number of axes.
        def ndim(x) = shape(x).size

        # Converts to another dtype.
        def cast(x, dtype) = cast_to(x, Native.dtype(dtype))

        # The same values, through which no gradient flows.
        def stop_gradient(variable) = Tf.stop_gradient(variable)

        # Zeros in the shape of x, and by default in its dtype.
        def zeros_like(x, dtype: nil) = Tf.zeros_like(x, dtype:)

        # Ones in the shape of x, and by default in its dtype.
        def ones_like(x, dtype: nil) = Tf.ones_like(x, dtype:)

        # The same elements in another shape. One size may be -1, for whatever is left.
        def reshape(x, newshape) = Tf.reshape(x, newshape.is_a?(Integer) ? [newshape] : newshape)

        # All elements, as a vector.
        def ravel(x) = Tf.reshape(x, [-1])

        # Adds an axis of size 1 at each of these places in the result.
        def expand_dims(x, axis)
          x = tensor(x)
          axes = known_integers(axis, "axis")
          places = axes_in(axes, rank_of(x) + axes.size)
          invalid!("axis #{axes} names an axis twice") if places.uniq.size < places.size
          places.sort.reduce(x) { |result, place| Tf.expand_dims(result, place) }
        end

        # Removes these axes of size 1, or else all that are known to have that size.
        def squeeze(x, axis: nil)
          x = tensor(x)
          axes = axes_in(axis, rank_of(x))
          axes = axes.select { |one| x.shape[one] == 1 } unless axis
          axes.empty? ? x : Tf.squeeze(x, axis: axes)
        end

        # Puts the axes in this order, or else reverses them.
        def transpose(x, axes: nil)
          x = tensor(x)
          Tf.transpose(x, perm: axes ? axes_in(axes, rank_of(x)) : [*0...rank_of(x)].reverse)
        end

        # Exchanges two axes.
        def swapaxes(x, axis1, axis2)
          order = [*0...ndim(x)]
          first, second = axes_in([axis1, axis2], order.size)
          order[first] = second
          order[second] = first
          transpose(x, order)
        end

        # Moves one axis or several to new places. The others keep their order.
        def moveaxis(x, source, destination)
          rank = ndim(x)
          from, to = [source, destination].map { |axes| axes_in(axes, rank) }
          invalid!("source and destination must name as many axes") unless from.size == to.size
          order = [*0...rank] - from
          to.zip(from).sort.each { |place, axis| order.insert(place, axis) }
          transpose(x, order)
        end

        # Repeats x along its axes of size 1, and along new first ones, to fill a shape.
        def broadcast_to(x, shape) = Tf.broadcast_to(x, shape)

        # Reverses the order along one axis or several, and by default along all.
        def flip(x, axis: nil) = Tf.reverse(x, axes_in(axis, ndim(x)))

        # Shifts elements along axes, or else through the flattened x. What leaves at the end comes
        # back at the start.
        def roll(x, shift, axis: nil)
          x = tensor(x)
          return Tf.reshape(Tf.roll(ravel(x), shift, 0), shape_of(x)) if axis.nil?

          lists = [known_integers(shift, "shift"), axes_in(axis, rank_of(x))]
          count = lists.map(&:size).max
          Tf.roll(x, *lists.map { |list| list.size == 1 ? list * count : list })
        end
      end
    end
  end
end
