# frozen_string_literal: true

require_relative "categories"

module TensorFlow
  module Keras
    module Layers
      # Encodes category numbers as vectors of `num_tokens` places. Numbers from `num_tokens` on
      # are left out.
      #
      # @example
      #   Tf::Keras::Layers::CategoryEncoding.new(3).call([[0, 2, 2]]) # => [[1.0, 0.0, 1.0]]
      class CategoryEncoding < Layer
        Declaration.write(self) do
          settings num_tokens: :count,
                   output_mode: Categories.modes("one_hot", "multi_hot", "count")
          keyword_settings dtype: Categories::DTYPES
          fixed sparse: false
        end

        def initialize(num_tokens, output_mode: "multi_hot", dtype: nil, **options)
          super(num_tokens:, output_mode:, dtype: Categories.dtype_name(dtype, nil), **options)
        end

        # How many categories there are.
        def num_tokens = State.of(self)[:num_tokens]

        # "one_hot" for a vector for each number, or "multi_hot" or "count" for one for each sample.
        def output_mode = State.of(self)[:output_mode]

        # Keras's name for the dtype of its output.
        def dtype = State.of(self)[:dtype]

        # In "count" mode, `count_weights:` says how much each number of the input counts.
        def call(inputs, count_weights: nil)
          if count_weights && output_mode != "count"
            Backend.invalid!("count_weights: needs output_mode: :count")
          end

          weights = count_weights && Backend.cast_to(count_weights, Native.dtype(dtype))
          Categories.encode(Categories.numbers(inputs), output_mode, num_tokens, dtype, weights)
        end
      end
    end
  end
end
