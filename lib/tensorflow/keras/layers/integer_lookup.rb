# frozen_string_literal: true

require_relative "lookup"

module TensorFlow
  module Keras
    module Layers
      # Numbers integers by a vocabulary, which is given or comes from `adapt`.
      #
      # @example
      #   layer = Tf::Keras::Layers::IntegerLookup.new.adapt([70, 12, 70])
      #   layer.call([12, 70, 5]) # => [2, 1, 0]
      class IntegerLookup < Lookup
        Declaration.write(self) do
          keyword_settings mask_token: ->(token, checks) { token && checks.integer(token) },
                           oov_token: :integer, oov_method: %w[floormod farmhash]
          fixed vocabulary_dtype: "int64"
          by_position :max_tokens, :num_oov_indices, :mask_token, :oov_token, :vocabulary,
                      :vocabulary_dtype, :idf_weights, :invert, :output_mode, :sparse,
                      :pad_to_max_tokens, :oov_method, :salt
        end

        def initialize(max_tokens: nil, num_oov_indices: 1, mask_token: nil, oov_token: -1,
                       vocabulary: nil, idf_weights: nil, invert: false, output_mode: "int",
                       pad_to_max_tokens: false, oov_method: "floormod", salt: nil, **options)
          super
          if salt && self.oov_method == "floormod"
            Backend.invalid!("salt: needs oov_method: :farmhash")
          end

          State.of(self).start(:int64)
        end

        # How unknown tokens are spread: "floormod" by their remainder, or "farmhash" by a hash.
        def oov_method = State.of(self)[:oov_method]
      end
    end
  end
end
