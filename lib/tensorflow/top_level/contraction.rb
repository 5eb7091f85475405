# frozen_string_literal: true

# Products summed over chosen axes.
module TensorFlow
  class << self
    # Multiplies tensors and sums over axes, as an equation in Einstein's notation says.
    #
    # The equation has a letter for each axis of each input, and after `->` those of the result.
    # Axes with the same letter are matched up, and a letter that the result lacks is summed over.
    # `...` stands for any further axes. With no `->`, the result has the letters that occur once,
    # in alphabetical order. Three or more inputs are combined in pairs, from the left.
    #
    # @example
    #   matrix = Tf.constant([[1, 2], [3, 4]])
    #   Tf.einsum("ij,j->i", matrix, [1, 10]) # => [21, 43]
    #   Tf.einsum("ij->ji", matrix)           # => [[1, 3], [2, 4]]
    #   Tf.einsum("ii", matrix)               # => 5
    def einsum(equation, *inputs)
      terms, output = einsum_terms(equation.to_s.delete(" "), inputs.size)
      inputs = unify(*inputs)
      while terms.size > 2
        pair = terms.shift(2)
        needed_later = einsum_labels([*terms, output].join)
        kept = (einsum_labels(pair.join) & needed_later).join
        terms.unshift(kept)
        inputs.unshift(einsum_op(inputs.shift(2), pair, kept))
      end
      einsum_op(inputs, terms, output)
    end

    # Multiplies `a` and `b`, and sums over pairs of their axes. The result has the other axes of
    # `a`, then those of `b`.
    #
    # An Integer as `axes` pairs that many of the last axes of `a` with the first ones of `b`: 1 is
    # the matrix product, and 0 the outer product. Or give the axes of each, as `[[0, 1], [1, 0]]`.
    #
    # @example
    #   Tf.tensordot([1, 2], [3, 4], 1)                     # => 11
    #   Tf.tensordot([1, 2], [3, 4], 0)                     # => [[3, 4], [6, 8]]
    #   Tf.tensordot([[1, 2], [3, 4]], [1, 10], [[0], [0]]) # => [31, 42]
    def tensordot(a, b, axes)
      of_vectors = Native.dot(a, b) if axes.equal?(1)
      return of_vectors if of_vectors

      a, b = unify(a, b)
      left, right = contracted_axes(known(axes), rank_of(a), rank_of(b))
      unless Dispatch::Shapes.compatible?(a.shape.values_at(*left), b.shape.values_at(*right))
        invalid!("tensordot: axes #{left} of #{a.shape} do not match axes #{right} of #{b.shape}")
      end
      matrix_a, other_sizes_a = contraction_matrix(a, left)
      matrix_b, other_sizes_b = contraction_matrix(b, right)
      reshape(op(:MatMul, matrix_a, matrix_b, transpose_b: true), other_sizes_a + other_sizes_b)
    end

    private

    def einsum_op(inputs, terms, output)
      op(:Einsum, inputs, equation: "#{terms.join(",")}->#{output}")
    end

    def einsum_labels(text) = text.scan(/\.\.\.|[a-zA-Z]/)

    # The term of each input, and that of the output.
    def einsum_terms(equation, count)
      term = /[a-zA-Z]*(?:\.\.\.[a-zA-Z]*)?/
      inputs, output = equation.b.match(/\A(#{term}(?:,#{term})*)(?:->(#{term}))?\z/)&.captures
      # A lone scalar has the empty term, which `split` would not give.
      terms = inputs == "" ? [""] : inputs&.split(",", -1)
      return [terms, output || implied_einsum_output(inputs)] if terms&.size == count

      invalid!("#{equation.inspect} is not an einsum equation of #{count} inputs")
    end

    def implied_einsum_output(inputs)
      uses = einsum_labels(inputs).tally
      kept = uses.keys.select { |label| uses[label] == 1 || label == "..." }
      kept.sort.join
    end

    def contracted_axes(axes, rank_a, rank_b)
      if axes.is_a?(Integer) && axes.between?(0, [rank_a, rank_b].min)
        [[*(rank_a - axes)...rank_a], [*0...axes]]
      elsif axes.is_a?(Array) && axes.size == 2
        [axes_in(axes.first, rank_a), axes_in(axes.last, rank_b)]
      else
        invalid!("axes must be a count within both ranks, or a pair of axis lists; " \
                 "got #{axes.inspect}")
      end
    end

    # `x` as a matrix whose columns are the summed axes, and the sizes of the other axes.
    def contraction_matrix(x, summed_axes)
      other_axes = [*0...rank_of(x)] - summed_axes
      sizes = dims(x)
      other_sizes = sizes.values_at(*other_axes)
      shape = [product(other_sizes), product(sizes.values_at(*summed_axes))]
      [reshape(transpose(x, perm: other_axes + summed_axes), shape), other_sizes]
    end
  end
end
