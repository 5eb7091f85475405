# frozen_string_literal: true

require_relative "buckets"
require_relative "categories"
require_relative "token_state"

module TensorFlow
  module Keras
    module Layers
      # Puts each string or integer in one of `num_bins` bins by its hash, so it needs no
      # vocabulary. A value gets the same bin in every process, and in Python.
      #
      # @example
      #   Tf::Keras::Layers::Hashing.new(3).call(%w[A B C]) # => [1, 0, 1]
      class Hashing < Layer
        Declaration.write(self) do
          state_class TokenState
          settings num_bins: :count, mask_value: :any, salt: Buckets::SALT,
                   output_mode: Categories.modes("int", "one_hot", "multi_hot", "count")
          keyword_settings dtype: Categories::DTYPES
          fixed sparse: false
        end

        def initialize(num_bins, mask_value: nil, salt: nil, output_mode: "int", dtype: nil,
                       **options)
          dtype = Categories.dtype_name(dtype, output_mode)
          super(num_bins:, mask_value:, salt:, output_mode:, dtype:, **options)
          return unless self.output_mode == "int" && self.dtype.start_with?("float")

          Backend.invalid!("Hashing: output_mode: :int needs an integer dtype, got #{dtype}")
        end

        # How many bins there are, with that of the mask.
        def num_bins = State.of(self)[:num_bins]

        # The value that has bin 0 to itself, or nil.
        def mask_value = State.of(self)[:mask_value]

        # The two Integers that key a stronger hash, or nil.
        def salt = State.of(self)[:salt]

        # "int" for the bins' numbers. The other modes are those of CategoryEncoding.
        def output_mode = State.of(self)[:output_mode]

        # Keras's name for the dtype of its output.
        def dtype = State.of(self)[:dtype]

        # Gives the bin of each value.
        def call(inputs)
          x = Backend.tensor(inputs)
          masks = !mask_value.nil? && num_bins > 1
          bins = Buckets.of(x, masks ? num_bins - 1 : num_bins, salt)
          bins = Tf.where(x.eq(mask_value), x: 0, y: bins + 1) if masks
          Categories.encode(bins, output_mode, num_bins, dtype)
        end
      end
    end
  end
end
