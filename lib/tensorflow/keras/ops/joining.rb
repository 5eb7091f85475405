# frozen_string_literal: true

module TensorFlow
  module Keras
    # Joining, cutting, repeating and padding.
    module Ops
      class << self
        # Joins tensors along an axis that they have.
        def concatenate(xs, axis: 0) = Tf.concat(promoted_tensors(*listed(xs)), axis)

        # Joins tensors of one shape along a new axis.
        def stack(x, axis: 0) = Tf.stack(promoted(*listed(x)), axis:)

        # The slices along an axis, in an Array. `num:` is their count, where the shape does not
        # tell.
        def unstack(x, num: nil, axis: 0) = Tf.unstack(x, num:, axis:)

        # Cuts x into so many equal parts, or before each of these indices.
        #
        # @example
        #   Tf::Keras::Ops.split([1, 2, 3, 4], [1]).map(&:value) # => [[1], [2, 3, 4]]
        def split(x, indices_or_sections, axis: 0)
          return Tf.split(x, indices_or_sections, axis:) if indices_or_sections.is_a?(Integer)

          x = tensor(x)
          whole_axes = [true] * axis_in(axis, rank_of(x))
          cuts = [0, *known_integers(indices_or_sections, "indices_or_sections"), nil]
          cuts.each_cons(2).map { |from, to| x[*whole_axes, from...to] }
        end

        # Repeats the whole of x so many times along each of its last axes.
        def tile(x, repeats)
          x = tensor(x)
          repeats = Array(repeats)
          x = Tf.expand_dims(x, 0) while rank_of(x) < repeats.size
          Tf.tile(x, ([1] * (rank_of(x) - repeats.size)) + repeats)
        end

        # Repeats each element along an axis, or else of the flattened x. `repeats` is one count for
        # all, or one for each.
        def repeat(x, repeats, axis: nil)
          x, axis = along(x, axis)
          axis = axis_in(axis, rank_of(x))
          sizes = x.shape.dup
          counts = known_integers(repeats, "repeats") unless tensor?(repeats)
          # A traced repeat would leave the new size unknown, and the next layer may need it.
          sizes[axis] &&= counts && (counts.size == 1 ? sizes[axis] * counts.first : counts.sum)
          Tf.ensure_shape(Tf.repeat(x, repeats, axis:), sizes)
        end

        # Adds a border. `pad_width` is a pair of sizes, before and after, for each axis; one pair
        # or one Integer serves all. `mode:` is "constant", "reflect" or "symmetric".
        #
        # @example
        #   Tf::Keras::Ops.pad([1, 2], [[1, 2]], constant_values: 9) # => [9, 1, 2, 9, 9]
        def pad(x, pad_width, mode: "constant", constant_values: nil)
          x = tensor(x)
          if constant_values && !mode.to_s.casecmp?("constant")
            invalid!("constant_values needs mode: \"constant\", got #{mode.inspect}")
          end

          pairs = Array(pad_width).first.is_a?(Array) ? pad_width : [Array(pad_width)]
          pairs = pairs.map { |pair| Array(pair).size == 1 ? Array(pair) * 2 : pair }
          pairs *= rank_of(x) if pairs.size == 1
          Tf.pad(x, pairs, mode:, constant_values: constant_values || 0)
        end

        private

        def listed(values)
          return values if values.is_a?(Array) && !values.empty?

          invalid!("expected an Array of one tensor or more, got #{brief(values)}")
        end
      end
    end
  end
end
