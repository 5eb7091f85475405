# frozen_string_literal: true

require_relative "lookup_state"

module TensorFlow
  module Keras
    module Layers
      # What the layers with a vocabulary share.
      class VocabularyLayer < Layer
        Declaration.write(self) do
          unlisted
          state_class LookupState
          keyword_settings max_tokens: lambda { |most, checks|
                                         most && checks.number(checks.count(most), 2..)
                                       },
                           output_mode: Categories.modes(*%w[int one_hot multi_hot count tf_idf]),
                           pad_to_max_tokens: :flag, vocabulary: :any, idf_weights: :any
          fixed sparse: false, encoding: "utf-8"
        end

        # Makes one from what `get_config` gave, here or in Python.
        def self.from_config(config)
          # A model's file must not make its reader open other files.
          unless config["vocabulary"] in nil | Array
            Backend.invalid!("a config must list its vocabulary, and cannot name a file")
          end

          size = config["vocabulary_size"]
          layer = super(config.except("vocabulary_size", "has_input_vocabulary", "dtype"))
          State.of(layer).promised_size = size && Checks.new(self, :vocabulary_size).integer(size)
          layer
        end

        # The most tokens that the vocabulary may have, with the special ones, or nil.
        def max_tokens = State.of(self)[:max_tokens]

        # "int" for the tokens' numbers, a mode of CategoryEncoding, or "tf_idf" for counts times
        # idf weights. That gives float32, and the others int64.
        def output_mode = State.of(self)[:output_mode]

        # Whether an encoded output has `max_tokens` places, however small the vocabulary is.
        def pad_to_max_tokens = State.of(self)[:pad_to_max_tokens]

        # The tokens that it was made with, or nil. `get_vocabulary` also gives learned ones.
        def vocabulary = State.of(self)[:vocabulary].dup

        # The idf weights that it was made with, or nil.
        def idf_weights = State.of(self)[:idf_weights].dup

        # The tokens in the order of their numbers. The mask and OOV tokens are the special ones.
        def get_vocabulary(include_special_tokens: true)
          state = State.of(self)
          state.entries.drop(include_special_tokens ? 0 : state.numbering.special.size)
        end

        # How many tokens it has, with the special ones.
        def vocabulary_size = State.of(self).entries.size

        # Replaces the tokens by an Array, a tensor, or the lines of the file at a path. "tf_idf"
        # mode needs a weight for each. Returns the layer.
        def set_vocabulary(vocabulary, idf_weights: nil)
          State.of(self).replace(vocabulary, idf_weights)
          self
        end

        # Its settings and the size of its vocabulary, as a .keras file has them.
        def get_config = super.merge(State.of(self).config_entries)
      end
      private_constant :VocabularyLayer
    end
  end
end
