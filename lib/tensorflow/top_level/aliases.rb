# frozen_string_literal: true

# Short names for reductions, and for a few functions of Linalg and Strings.
module TensorFlow
  class << self
    # Another name for {Math.argmax}.
    def argmax(input, axis: nil, output_type: :int64) = Tf::Math.argmax(input, axis:, output_type:)

    # Another name for {Math.argmin}.
    def argmin(input, axis: nil, output_type: :int64) = Tf::Math.argmin(input, axis:, output_type:)

    # Another name for {Math.cumsum}.
    def cumsum(x, axis: 0, exclusive: false, reverse: false)
      Tf::Math.cumsum(x, axis:, exclusive:, reverse:)
    end

    # Another name for {Math.reduce_all}.
    def reduce_all(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_all(input_tensor, axis:, keepdims:)
    end

    # Another name for {Math.reduce_any}.
    def reduce_any(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_any(input_tensor, axis:, keepdims:)
    end

    # Another name for {Math.reduce_logsumexp}.
    def reduce_logsumexp(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_logsumexp(input_tensor, axis:, keepdims:)
    end

    # Another name for {Math.reduce_max}.
    def reduce_max(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_max(input_tensor, axis:, keepdims:)
    end

    # Another name for {Math.reduce_mean}.
    def reduce_mean(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_mean(input_tensor, axis:, keepdims:)
    end

    # Another name for {Math.reduce_min}.
    def reduce_min(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_min(input_tensor, axis:, keepdims:)
    end

    # Another name for {Math.reduce_prod}.
    def reduce_prod(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_prod(input_tensor, axis:, keepdims:)
    end

    # Another name for {Math.reduce_sum}.
    def reduce_sum(input_tensor, axis: nil, keepdims: false)
      Tf::Math.reduce_sum(input_tensor, axis:, keepdims:)
    end

    # Another name for {Linalg.eig}.
    def eig(tensor) = Tf::Linalg.eig(tensor)

    # Another name for {Linalg.eigvals}.
    def eigvals(tensor) = Tf::Linalg.eigvals(tensor)

    # Another name for {Linalg.matmul}.
    def matmul(a, b, transpose_a: false, transpose_b: false, adjoint_a: false, adjoint_b: false,
               a_is_sparse: false, b_is_sparse: false, output_type: nil, grad_a: false,
               grad_b: false)
      Tf::Linalg.matmul(a, b, transpose_a:, transpose_b:, adjoint_a:, adjoint_b:, a_is_sparse:,
                              b_is_sparse:, output_type:, grad_a:, grad_b:)
    end

    # Another name for {Linalg.sqrtm}.
    def matrix_square_root(input) = Tf::Linalg.sqrtm(input)

    # Another name for {Strings.as_string}.
    def as_string(input, precision: -1, scientific: false, shortest: false, width: -1, fill: "")
      Tf::Strings.as_string(input, precision:, scientific:, shortest:, width:, fill:)
    end
  end
end
