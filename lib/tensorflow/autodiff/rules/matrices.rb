# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Products, diagonals and linear systems.
    module Rules
      helpers do
        private

        def mm(...) = Linalg.matmul(...)
        def per_matrix(scalars) = Tf.expand_dims(Tf.expand_dims(scalars, -1), -1)
        def lower_or_upper(matrix) = attr(:lower) ? Linalg.band_part(matrix, -1, 0) : Linalg.band_part(matrix, 0, -1)

        # The gradient of the system's matrix, from that of its right-hand side.
        def matrix_of_system(by_rhs)
          attr(:adjoint) ? -mm(out, by_rhs, adjoint_b: true) : -mm(by_rhs, out, adjoint_b: true)
        end

        # An operand's gradient is the einsum of the result's gradient with the other operand. Labels that
        # neither has were summed away, so the gradient is broadcast along them.
        def einsum_gradient(g, inputs, at)
          *terms, result = attr(:equation).split(/,|->/, -1)
          own = terms.delete_at(at).scan(/\.\.\.|\w/)
          others = inputs.reject.with_index { |_, index| index == at }.map { conj(_1) }
          unique = own.uniq
          present = unique & [result, *terms].join.scan(/\.\.\.|\w/)
          present = ["...", *present] if result.include?("...") && !own.include?("...")
          partial = op(:Einsum, [g, *others], equation: "#{[result, *terms].join(",")}->#{present.join}")
          spread_labels(partial, present, own, inputs[at])
        end

        # From a tensor with the labels `present` to x's shape, whose labels may be missing from it or repeated.
        def spread_labels(partial, present, own, x)
          own_axes = axis_labels(own, rank_of(x))
          present_axes = axis_labels(present, rank_of(partial))
          order = (present_axes - own_axes) + (own_axes & present_axes)
          sizes = present_axes.zip(dims(partial)).to_h
          places = own_axes.map.with_index { |label, axis| own_axes.index(label) == axis ? sizes.fetch(label, 1) : 1 }
          aligned = Tf.reshape(Tf.transpose(partial, perm: order.map { present_axes.index(_1) }),
                               sizes.values_at(*(present_axes - own_axes)) + places)
          unbroadcast(aligned * diagonal_mask(own_axes, x), x)
        end

        # The axes of an ellipsis are numbered from the right, as broadcasting lines them up.
        def axis_labels(labels, rank)
          labels.flat_map { |label| label == "..." ? [*(labels.size - 1 - rank)..-1] : label }
        end

        # Ones of x's shape, with zeros wherever two axes of one label differ in index.
        def diagonal_mask(labels, x)
          steps = ->(axis) { Tf.reshape(Tf.range(dims(x)[axis]), [dims(x)[axis]] + ([1] * (labels.size - axis - 1))) }
          labels.each_with_index.reduce(Tf.ones_like(x)) do |mask, (label, axis)|
            labels.index(label) == axis ? mask : Tf.where(steps.call(axis).eq(steps.call(labels.index(label))), mask, 0)
          end
        end
      end

      rule(:MatMul) do |g, a, b|
        flip_a = attr(:transpose_a)
        flip_b = attr(:transpose_b)
        by_a = lambda do
          next op(:MatMul, g, conj(b), transpose_b: !flip_b) unless flip_a

          op(:MatMul, conj(b), g, transpose_a: flip_b, transpose_b: true)
        end
        by_b = lambda do
          next op(:MatMul, conj(a), g, transpose_a: !flip_a) unless flip_b

          op(:MatMul, g, conj(a), transpose_a: true, transpose_b: flip_a)
        end
        [by_a, by_b]
      end

      rule(:BatchMatMulV2, broadcasts: true) do |g, a, b|
        flip_a = attr(:adj_x)
        flip_b = attr(:adj_y)
        [-> { flip_a ? mm(b, g, adjoint_a: flip_b, adjoint_b: true) : mm(g, b, adjoint_b: !flip_b) },
         -> { flip_b ? mm(g, a, adjoint_a: true, adjoint_b: flip_a) : mm(a, g, adjoint_a: !flip_a) }]
      end

      rule(:Einsum) { |g, *inputs| inputs.each_index.map { |at| -> { einsum_gradient(g, inputs, at) } } }
      rule(:Cross) { |g, a, b| [-> { Linalg.cross(b, g) }, -> { Linalg.cross(g, a) }] }
      rule(:L2Loss) { |g, x| x * g }

      rule(:Diag) { |g| op(:DiagPart, g) }
      rule(:DiagPart) { |g| op(:Diag, g) }
      rule(:MatrixBandPart) { |g, _, lower, upper| Linalg.band_part(g, lower, upper) }

      rule(:MatrixDiagV3) do |g, _, k|
        diagonal = Linalg.diag_part(g, k:, align: attr(:align))
        [diagonal, nil, nil, nil, -> { Tf.reduce_sum(g) - Tf.reduce_sum(diagonal) }]
      end

      rule(:MatrixDiagPartV3) do |g, x, k|
        matrix = Linalg.set_diag(Tf.zeros_like(x), g, k:, align: attr(:align))
        [matrix, nil, -> { Tf.reduce_sum(g) - Tf.reduce_sum(matrix) }]
      end

      rule(:MatrixSetDiagV3) do |g, _, diagonal, k|
        [-> { Linalg.set_diag(g, Tf.zeros_like(diagonal), k:, align: attr(:align)) },
         -> { Linalg.diag_part(g, k:, align: attr(:align)) }]
      end

      rule(:MatrixDeterminant) { |g, x| per_matrix(g * conj(out)) * Linalg.inv(x, adjoint: true) }

      rule(:LogMatrixDeterminant, several: true) do |(of_sign, of_log), x|
        no_gradient!("a complex sign") if of_sign && complex?(x)
        of_log && (per_matrix(cast_to(Math.real(of_log), x.dtype)) * Linalg.inv(x, adjoint: true))
      end

      rule(:MatrixInverse) do |g|
        result = -mm(out, mm(g, out, adjoint_b: true), adjoint_a: true)
        attr(:adjoint) ? Linalg.adjoint(result) : result
      end

      rule(:MatrixSolve, broadcasts: true) do |g, matrix|
        by_rhs = Linalg.solve(matrix, g, adjoint: !attr(:adjoint))
        [-> { matrix_of_system(by_rhs) }, by_rhs]
      end

      rule(:MatrixTriangularSolve, broadcasts: true) do |g, matrix|
        by_rhs = Linalg.triangular_solve(matrix, g, lower: attr(:lower), adjoint: !attr(:adjoint))
        [-> { lower_or_upper(matrix_of_system(by_rhs)) }, by_rhs]
      end

      # X = (A'A + rI)^-1 A'B for a tall A, and A'(AA' + rI)^-1 B for a wide one.
      rule(:MatrixSolveLs) do |g, a, b, regularizer|
        no_gradient!("fast: false") unless attr(:fast)
        solve = lambda do |gram, rhs|
          Linalg.solve(Linalg.set_diag(gram, Linalg.diag_part(gram) + cast_to(regularizer, a.dtype)), rhs)
        end
        tall = lambda do
          z = solve.call(mm(a, a, adjoint_a: true), g)
          [mm(b - mm(a, out), z, adjoint_b: true) - mm(mm(a, z), out, adjoint_b: true), mm(a, z)]
        end
        wide = lambda do
          z, w = [b, mm(a, g)].map { |rhs| solve.call(mm(a, a, adjoint_b: true), rhs) }
          [mm(z, g - mm(a, w, adjoint_a: true), adjoint_b: true) - mm(w, out, adjoint_b: true), w]
        end
        rows, columns = dims(a).last(2)
        [*Tf.cond(Math.greater_equal(rows, columns).then { known(_1).nil? ? _1 : known(_1) }, tall, wide),
         -> { no_gradient!("l2_regularizer") }]
      end
    end
  end
end
