# frozen_string_literal: true

require_relative "tokenizer"
require_relative "vocabulary_layer"

module TensorFlow
  module Keras
    module Layers
      # Turns texts into numbers: it cleans them, splits them into tokens, and looks those up in a
      # vocabulary that is given or comes from `adapt`. In "int" mode, 0 is padding and 1 is any
      # unknown token.
      #
      # @example
      #   layer = Tf::Keras::Layers::TextVectorization.new.adapt(["The cat.", "the dog"])
      #   layer.call(["The big cat!", "dog"]) # => [[2, 1, 4], [3, 0, 0]]
      class TextVectorization < VocabularyLayer
        Declaration.write(self) do
          step = lambda do |*names|
            ->(how, checks) { how.nil? || how.respond_to?(:call) ? how : checks.choice(how, names) }
          end
          widths = lambda do |given, checks|
            listed = given.is_a?(Array) && given.any?
            listed ? given.map { checks.count(_1) } : given && checks.small_count(given)
          end
          keyword_settings standardize: step.call(*%w[lower_and_strip_punctuation lower
                                                      strip_punctuation]),
                           split: step.call("whitespace", "character"), ngrams: widths,
                           output_sequence_length: ->(size, checks) { size && checks.count(size) }
          fixed ragged: false
          by_position :max_tokens, :standardize, :split, :ngrams, :output_mode,
                      :output_sequence_length, :pad_to_max_tokens, :vocabulary, :idf_weights
        end

        # Makes one from what `get_config` gave, here or in Python.
        def self.from_config(config)
          own = %w[standardize split].find { |key| config[key].is_a?(Hash) }
          return super unless own

          raise UnimplementedError, "TextVectorization has a Python function for #{own}; " \
                                    "export a SavedModel in Python instead"
        end

        def initialize(max_tokens: nil, standardize: "lower_and_strip_punctuation",
                       split: "whitespace", ngrams: nil, output_mode: "int",
                       output_sequence_length: nil, pad_to_max_tokens: false, vocabulary: nil,
                       idf_weights: nil, **options)
          super
          if output_sequence_length && self.output_mode != "int"
            Backend.invalid!("output_sequence_length: needs output_mode: :int")
          end

          State.of(self).start(:string, mask_token: "", oov_token: "[UNK]", num_oov_indices: 1)
        end

        # "lower_and_strip_punctuation", "lower", "strip_punctuation", nil, or a lambda from a
        # tensor of texts to another. The named ways change only ASCII characters.
        def standardize = State.of(self)[:standardize]

        # "whitespace", "character", nil for inputs that are tokens already, or a lambda from a
        # vector of texts to `[batch, tokens]`, padded with "".
        def split = State.of(self)[:split]

        # The most tokens that it joins into one, or an Array of all such numbers, or nil.
        def ngrams = State.of(self)[:ngrams]

        # The length that "int" mode cuts or pads each text to. With nil it pads to the longest.
        def output_sequence_length = State.of(self)[:output_sequence_length]

        # Learns the vocabulary from texts, or from at most `steps:` batches of a dataset. The most
        # frequent token comes first. `batch_size:` changes nothing. Returns the layer.
        def adapt(data, batch_size: nil, steps: nil) # rubocop:disable Lint/UnusedMethodArgument
          state = State.of(self)
          tokenizer = Tokenizer.new(state.settings)
          state.adapt(data, steps) { |texts, counts| tokenizer.each_part(texts) { counts.add(_1) } }
          self
        end

        # Takes `[batch]` or `[batch, 1]` texts. Gives `[batch, tokens]` in "int" mode,
        # `[batch, tokens, vocabulary]` in "one_hot" mode, and else `[batch, vocabulary]`.
        def call(inputs)
          state = State.of(self)
          texts = state.as_tokens(inputs)
          numbers = state.numbers(Tokenizer.new(state.settings).tokens(texts,
                                                                       output_sequence_length))
          if split && output_mode == "one_hot"
            # The axis of tokens stays, also where the longest text has only one.
            return Tf.one_hot(numbers, state.settled_width, dtype: :int64)
          end

          if split && output_mode != "int" && numbers.num_dims > 2
            Backend.invalid!("#{output_mode} takes one text for each sample, got #{texts.shape}")
          end
          state.encode(numbers)
        end
      end
    end
  end
end
