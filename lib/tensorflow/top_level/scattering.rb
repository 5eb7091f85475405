# frozen_string_literal: true

# Writing elements at given indices, into a new tensor.
module TensorFlow
  class << self
    def scatter_nd(indices, updates, shape, bad_indices_policy: "")
      op(:ScatterNd, indices, updates, shape, bad_indices_policy: bad_indices_policy.to_s.upcase)
    end

    def tensor_scatter_nd_update(tensor, indices, updates) = op(:TensorScatterUpdate, tensor, indices, updates)
  end

  {add: :TensorScatterAdd, sub: :TensorScatterSub, max: :TensorScatterMax, min: :TensorScatterMin}.each do |kind, type|
    define_singleton_method(:"tensor_scatter_nd_#{kind}") do |tensor, indices, updates, bad_indices_policy: ""|
      op(type, tensor, indices, updates, bad_indices_policy: bad_indices_policy.to_s.upcase)
    end
  end
end
