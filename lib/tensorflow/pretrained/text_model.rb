# frozen_string_literal: true

require_relative "architectures/bert"
require_relative "architectures/distil_bert"
require_relative "architectures/roberta"
require_relative "model"
require_relative "sentence_settings"
require_relative "texts"
require_relative "token_batches"
require_relative "tokenizer_file"

module TensorFlow
  module Pretrained
    # A BERT, DistilBERT, RoBERTa or XLM-R with its tokenizer. A text that is past the model's limit
    # is cut there. {#classify} and {#preprocess} also take an Array of pairs of texts.
    class TextModel < Model
      # So many texts are tokenized and sorted by length at a time.
      TEXTS_AT_ONCE = 2048
      # Random ids and masks are so unlike a text that rounded weights give quite another answer.
      SAMPLES = [
        ["Is it going to rain today?"],
        ["Thanks!", "The train left at 9:15, ten minutes late.", "She plays the cello."],
        ["Bake the bread until its crust is brown, and let it cool before you cut it. " * 3, "No."]
      ].freeze
      private_constant :TEXTS_AT_ONCE, :SAMPLES

      # The most tokens that it reads of a text or a pair, with the special ones.
      attr_reader :max_tokens

      # A float tensor `[n, d]` for an Array of texts, or `[d]` for one String. It pools and
      # normalizes as the model's files say, and else takes the mean of the tokens' states.
      #
      # @example
      #   model = Tf::Pretrained.load("pretrained/encoder")
      #   model.embed(["A good film", "A bad film"]).shape # => [2, 8]
      #   model.embed("A good film").shape                 # => [8]
      def embed(texts)
        if labels
          raise FailedPreconditionError, "#{@folder} is loaded as a classifier, which gives no " \
                                         "embeddings; use classify or rank"
        end

        predicting("embed") do
          next outputs_for([texts], pairs: false)[0] unless texts.is_a?(Array)

          texts.empty? ? Tf.zeros([0, @width], dtype: :float) : outputs_for(texts, pairs: false)
        end
      end

      # How well each text answers the query, by a cross-encoder: `[{index:, score:}, ...]`, best
      # first. `top:` keeps only so many.
      #
      # @example
      #   texts = ["A good film", "A bad meal"]
      #   best, = Tf::Pretrained.load("pretrained/ranker").rank("Which film?", texts, top: 1)
      #   best.keys # => [:index, :score]
      def rank(query, texts, top: nil)
        require_one_score
        check_top(top)
        unless texts.is_a?(Array)
          raise InvalidArgumentError, "rank takes an Array of texts, got #{texts.class}"
        end

        query = Texts.utf8(query) { "the query" }
        pairs = Texts.list(texts).map { |text| [query, text] }
        logits = pairs.empty? ? [] : predicting("rank") { outputs_for(pairs) }.value.flatten
        scores = @sentences.scores(logits, config)
        Labels.best_first(scores, top).map { |index| {index:, score: scores[index]} }
      end

      # What {#keras} takes: a Hash of int32 tensors `[n, tokens]`, padded to the longest text.
      #
      # @example
      #   inputs = Tf::Pretrained.load("pretrained/encoder").preprocess(["good", "very good"])
      #   inputs["attention_mask"] # => [[1, 1, 1, 0], [1, 1, 1, 1]]
      def preprocess(inputs)
        inputs = [inputs] unless inputs.is_a?(Array)
        raise InvalidArgumentError, "there are no texts" if inputs.empty?

        @batches.tensors(encode(inputs, 0, inputs.first.is_a?(Array)))
      end

      private

      def prepare(checkpoint)
        file = TokenizerFile.new(checkpoint)
        @tokenizer = file.open
        @max_tokens = file.max_tokens
        @token_types = file.token_types?
        @sentences = SentenceSettings.new(checkpoint, head: !labels.nil?, new_head: new_head?)
      end

      def build(architecture)
        @max_tokens = [@max_tokens, architecture.max_tokens].compact.min
        @batches = TokenBatches.new(architecture.input_names, architecture.padding_id)
        architecture.build(labels&.size) do |states, mask|
          @sentences.pooling.call(states, mask).tap { |pooled| @width = pooled.shape.last }
        end
      end

      def samples = SAMPLES.map { |texts| preprocess(texts) }

      def encode(inputs, offset, pairs)
        texts, second_texts = Texts.columns(inputs, offset, pairs:)
        prompt = @sentences.prompt
        texts = texts.map { |text| prompt + text } if prompt
        encoded = @tokenizer.encode(texts, second_texts, @max_tokens)
        @token_types ? encoded : encoded.map { |ids, _types| [ids, Array.new(ids.size, 0)] }
      end

      def outputs_for(inputs, pairs: inputs.first.is_a?(Array))
        return run(@batches.tensors(encode(inputs, 0, pairs))) if inputs.size == 1

        with_progress(inputs.size, "text") do |advance|
          parts = inputs.each_slice(TEXTS_AT_ONCE).with_index.map do |slice, number|
            run_by_length(encode(slice, number * TEXTS_AT_ONCE, pairs), advance)
          end
          Tf.concat(parts, 0)
        end
      end

      def run_by_length(encoded, advance)
        groups = @batches.groups(encoded)
        outputs = groups.map do |places|
          run(@batches.tensors(encoded.values_at(*places))).tap { advance.call(places.size) }
        end
        row_of_each_text = groups.flatten.each_with_index.sort.map(&:last)
        Tf.gather(Tf.concat(outputs, 0), row_of_each_text)
      end

      def require_one_score
        require_head("rank")
        return if labels.one?

        raise FailedPreconditionError, "rank needs a model that gives one score, and #{@folder} " \
                                       "has #{labels.size} classes; classify takes pairs too"
      end
    end
  end
end
