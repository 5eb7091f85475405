# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Einstein summation. A label is one letter of the equation, or the ellipsis.
    module Rules
      EINSUM_LABEL = /\.\.\.|\w/

      helpers do
        private

        # An operand's gradient is the einsum of the result's gradient with the other operand.
        # Labels that neither has were summed away, so the gradient is broadcast along them.
        def einsum_gradient(g, inputs, position)
          *terms, result = attr(:equation).split(/,|->/, -1)
          own_labels = terms.delete_at(position).scan(EINSUM_LABEL)
          others = inputs.reject.with_index { |_, index| index == position }
          labels = own_labels & [result, *terms].join.scan(EINSUM_LABEL)
          labels.unshift("...") if result.include?("...") && !own_labels.include?("...")

          equation = "#{[result, *terms].join(",")}->#{labels.join}"
          partial = op(:Einsum, [g, *others.map { |other| conj(other) }], equation:)
          spread_labels(partial, labels, inputs[position], own_labels)
        end

        # From `partial` to x's shape. x may have labels that `partial` lacks, and repeated ones.
        def spread_labels(partial, partial_labels, x, x_labels)
          x_axes = axis_labels(x_labels, rank_of(x))
          partial_axes = axis_labels(partial_labels, rank_of(partial))
          extra_axes = partial_axes - x_axes
          order = (extra_axes + (x_axes & partial_axes)).map { |label| partial_axes.index(label) }

          sizes = partial_axes.zip(dims(partial)).to_h
          own_sizes = x_axes.map.with_index do |label, axis|
            x_axes.index(label) == axis ? sizes.fetch(label, 1) : 1
          end
          moved = Tf.transpose(partial, perm: order)
          aligned = Tf.reshape(moved, sizes.values_at(*extra_axes) + own_sizes)
          unbroadcast(aligned * diagonal_mask(x_axes, x), x)
        end

        # One label for each axis. Those of an ellipsis are numbered from the right, as
        # broadcasting lines them up.
        def axis_labels(labels, rank)
          labels.flat_map { |label| label == "..." ? [*(labels.size - 1 - rank)..-1] : label }
        end

        # Ones of x's shape, with zeros wherever two axes of one label differ in index.
        def diagonal_mask(labels, x)
          labels.each_with_index.reduce(Tf.ones_like(x)) do |mask, (label, axis)|
            first = labels.index(label)
            next mask if first == axis

            Tf.where(indices_along(x, axis).eq(indices_along(x, first)), mask, 0)
          end
        end

        # 0, 1, 2 and so on, shaped to broadcast along that axis of x.
        def indices_along(x, axis)
          size = dims(x)[axis]
          Tf.reshape(Tf.range(size), [size] + ([1] * (rank_of(x) - axis - 1)))
        end
      end

      rule(:Einsum) do |g, *inputs|
        inputs.each_index.map { |position| -> { einsum_gradient(g, inputs, position) } }
      end
    end
  end
end
