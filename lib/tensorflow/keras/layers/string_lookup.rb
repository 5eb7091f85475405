# frozen_string_literal: true

require_relative "lookup"

module TensorFlow
  module Keras
    module Layers
      # Numbers strings by a vocabulary, which is given or comes from `adapt`.
      #
      # @example
      #   layer = Tf::Keras::Layers::StringLookup.new(vocabulary: %w[cat dog])
      #   layer.call(%w[dog emu cat]) # => [2, 0, 1]
      class StringLookup < Lookup
        Declaration.write(self) do
          text = lambda { |one, checks|
            (one in String | Symbol) ? -one.to_s : checks.refuse(one, "text")
          }
          keyword_settings mask_token: ->(one, checks) { one && text.call(one, checks) },
                           oov_token: text
          by_position :max_tokens, :num_oov_indices, :mask_token, :oov_token, :vocabulary,
                      :idf_weights, :invert, :output_mode, :pad_to_max_tokens
        end

        # Makes one from what `get_config` gave, here or in Python. Python's has an `oov_method`,
        # which means nothing for strings.
        def self.from_config(config) = super(config.except("oov_method"))

        def initialize(max_tokens: nil, num_oov_indices: 1, mask_token: nil, oov_token: "[UNK]",
                       vocabulary: nil, idf_weights: nil, invert: false, output_mode: "int",
                       pad_to_max_tokens: false, salt: nil, **options)
          super
          State.of(self).start(:string)
        end
      end
    end
  end
end
