# frozen_string_literal: true

module TensorFlow
  module Keras
    # MaxPooling1D, AveragePooling2D, GlobalAveragePooling1D, GlobalMaxPooling2D and so on.
    module Layers
      {Max: %i[max reduce_max], Average: %i[avg reduce_mean]}.to_a.product([1, 2]) do |(kind, (pool, reduction)), rank|
        const_set(:"#{kind}Pooling#{rank}D", Class.new(Windowed) do
          settings pool_size: 2, strides: nil, padding: "valid"
          define_method(:call) do |inputs|
            NN.pool(spatial(inputs), pool_size, pool, strides: strides || pool_size, padding:)
          end
        end)

        const_set(:"Global#{kind}Pooling#{rank}D", Class.new(Windowed) do
          keyword_settings keepdims: false
          define_method(:call) { |inputs| Math.public_send(reduction, spatial(inputs), axis: [*1..rank], keepdims:) }
        end)
      end
    end
  end
end
