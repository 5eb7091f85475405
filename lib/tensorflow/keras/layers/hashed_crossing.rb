# frozen_string_literal: true

require_relative "categories"

module TensorFlow
  module Keras
    module Layers
      # Puts each combination of several features in one of `num_bins` bins by its hash.
      #
      # @example
      #   features = [Tf.constant(%w[A B]), Tf.constant([101, 101])]
      #   Tf::Keras::Layers::HashedCrossing.new(5).call(features) # => [1, 4]
      class HashedCrossing < Layer
        # The op's hash starts from this in Python.
        HASH_KEY = 0xDECAFCAFFE
        private_constant :HASH_KEY

        Declaration.write(self) do
          settings num_bins: :count, output_mode: Categories.modes("int", "one_hot")
          keyword_settings dtype: Categories::DTYPES
          fixed sparse: false
        end

        def initialize(num_bins, output_mode: "int", dtype: nil, **options)
          dtype = Categories.dtype_name(dtype, output_mode)
          super(num_bins:, output_mode:, dtype:, **options)
        end

        # How many bins there are.
        def num_bins = State.of(self)[:num_bins]

        # "int" for the bins' numbers, or "one_hot".
        def output_mode = State.of(self)[:output_mode]

        # Keras's name for the dtype of its output.
        def dtype = State.of(self)[:dtype]

        # Takes an Array of two or more tensors of strings or integers. They have one shape:
        # `[batch, 1]`, `[batch]` or `[]`.
        def call(inputs)
          Features.check(inputs)
          columns = inputs.map do |x|
            Tf.reshape(x.dtype == :string ? x : Backend.cast_to(x, :int64), [-1, 1])
          end
          internal_type = columns.all? { |x| x.dtype == :string } ? :string : :int64
          _, bins, = Backend.op(:SparseCross, [], [], [], columns,
                                hashed_output: true, num_buckets: num_bins, hash_key: HASH_KEY,
                                out_type: :int64, internal_type:)
          bins = Tf.reshape(bins, Backend.shape_of(inputs.first))
          Categories.encode(Backend.with_dims(bins, inputs.first.shape), output_mode, num_bins,
                            dtype)
        end

        # What can be crossed.
        module Features
          def self.check(inputs)
            unless inputs.is_a?(Array) && inputs.size > 1
              Backend.invalid!("the input must be an Array of two or more tensors")
            end
            if inputs.any? { |x| Backend.float?(x) }
              Backend.invalid!("the features must be strings or integers, got floats")
            end
            shapes = inputs.map(&:shape)
            alike = shapes.all? { |shape| Dispatch::Shapes.compatible?(shape, shapes.first) }
            return if alike && shapes.all? { |shape| shape in [] | [_] | [_, 1] }

            Backend.invalid!("the features must all be [batch, 1], [batch] or [], got #{shapes}")
          end
        end
        private_constant :Features
      end
    end
  end
end
