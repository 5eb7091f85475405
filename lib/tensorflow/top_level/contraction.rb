# frozen_string_literal: true

# Products summed over chosen axes.
module TensorFlow
  class << self
    # Three or more operands are contracted in pairs, from the left.
    def einsum(equation, *inputs)
      terms, output = einsum_terms(equation.to_s.delete(" "), inputs.size)
      inputs = unify(*inputs)
      while terms.size > 2
        pair = terms.shift(2)
        kept = einsum_labels(pair.join).uniq & einsum_labels([*terms, output].join)
        terms.unshift(kept.join)
        inputs.unshift(op(:Einsum, inputs.shift(2), equation: "#{pair.join(",")}->#{kept.join}"))
      end
      op(:Einsum, inputs, equation: "#{terms.join(",")}->#{output}")
    end

    # `axes` is a count of trailing and leading axes, or a list of axes for each operand.
    def tensordot(a, b, axes)
      a, b = unify(a, b)
      left, right = contracted_axes(known(axes), rank_of(a), rank_of(b))
      unless Dispatch::Shapes.compatible?(a.shape.values_at(*left), b.shape.values_at(*right))
        invalid!("tensordot: axes #{left} of #{a.shape} do not match axes #{right} of #{b.shape}")
      end
      (rows, free_a), (columns, free_b) = [[a, left], [b, right]].map { |x, summed| free_by_summed(x, summed) }
      reshape(op(:MatMul, rows, columns, transpose_b: true), free_a + free_b)
    end

    private

    def einsum_labels(text) = text.scan(/\.\.\.|[a-zA-Z]/)

    # With no "->", the output is the labels that occur once, in alphabetical order.
    def einsum_terms(equation, count)
      term = /[a-zA-Z]*(?:\.\.\.[a-zA-Z]*)?/
      inputs, output = equation.b.match(/\A(#{term}(?:,#{term})*)(?:->(#{term}))?\z/)&.captures
      terms = inputs && (inputs.empty? ? [""] : inputs.split(",", -1))
      invalid!("#{equation.inspect} is not an einsum equation of #{count} inputs") unless terms&.size == count
      [terms, output || einsum_labels(inputs).tally.select { |label, uses| uses == 1 || label == "..." }.keys.sort.join]
    end

    def contracted_axes(axes, rank_a, rank_b)
      if axes.is_a?(Integer) && axes.between?(0, [rank_a, rank_b].min)
        [[*(rank_a - axes)...rank_a], [*0...axes]]
      elsif axes.is_a?(Array) && axes.size == 2
        [axes_in(axes.first, rank_a), axes_in(axes.last, rank_b)]
      else
        invalid!("axes must be a count within both ranks, or a pair of axis lists; got #{axes.inspect}")
      end
    end

    # A matrix with the free axes down and the summed ones across, and the free dimensions.
    def free_by_summed(x, summed)
      free = [*0...rank_of(x)] - summed
      sizes = dims(x)
      shape = [free, summed].map { |group| product(sizes.values_at(*group)) }
      [reshape(transpose(x, perm: free + summed), shape), sizes.values_at(*free)]
    end
  end
end
