# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # A model's tokenizer, in the form of tokenizer.json. Python lets other files change that one,
    # and the first BERTs have only a vocab.txt.
    class TokenizerFile
      # The name of each setting in tokenizer_config.json, and in a BertNormalizer.
      NORMALIZING = {"do_lower_case" => "lowercase", "strip_accents" => "strip_accents",
                     "tokenize_chinese_chars" => "handle_chinese_chars"}.freeze
      BERT_NORMALIZER = {"type" => "BertNormalizer", "clean_text" => true, "lowercase" => true,
                         "strip_accents" => nil, "handle_chinese_chars" => true}.freeze
      # Others, such as those for Japanese, also have a vocab.txt but split words in another way.
      WORD_PIECE_CLASS = /\A(Distil)?BertTokenizer(Fast)?\z/
      # The settings of tokenizer_config.json that are implemented only at this value.
      FIXED = {"truncation_side" => "right", "split_special_tokens" => false}.freeze
      # In tokenizer.json, which is slow to parse. A quote within a JSON string cannot match.
      CUTS_LEFT = /"truncation"\s*:\s*\{[^{}]*"direction"\s*:\s*"Left"/

      def initialize(checkpoint)
        @checkpoint = checkpoint
        @settings = checkpoint.json("tokenizer_config.json") || {}
        @sentence_settings = checkpoint.json("sentence_bert_config.json") || {}
      end

      def open
        unless Native.const_defined?(:Tokenizer)
          raise LibraryError, "this gem was built for serving only, with no tokenizer; " \
                              "install it again without --lite"
        end

        check_settings
        json = definition
        begin
          Native::Tokenizer.new(json)
        rescue Error => e
          raise e.class, "#{@checkpoint.folder}: #{e.message}"
        end
      end

      # The most tokens that the publishers let a text have, or nil.
      def max_tokens
        limits = [@sentence_settings["max_seq_length"], @settings["model_max_length"]]
        limits.find { |limit| limit.is_a?(Integer) && limit.positive? }
      end

      # Whether the network is told which text of a pair a token is from.
      def token_types?
        names = @settings["model_input_names"]
        !names.is_a?(Array) || names.include?("token_type_ids")
      end

      private

      def check_settings
        settings = @settings.compact
        stored = @checkpoint.small_files["tokenizer.json"]
        settings["truncation_side"] ||= "left" if CUTS_LEFT.match?(stored)
        FIXED.each do |key, only|
          next if settings.fetch(key, only) == only

          raise UnimplementedError, "the tokenizer of #{@checkpoint.folder} asks for #{key} " \
                                    "#{settings[key].inspect}, which the gem does not implement"
        end
      end

      def definition
        changes = @settings.slice(*NORMALIZING.keys).transform_keys(NORMALIZING)
        lowers = @sentence_settings["do_lower_case"]
        stored = @checkpoint.text("tokenizer.json")
        return stored if stored && changes.empty? && spacing.empty? && !lowers

        parsed = @checkpoint.json("tokenizer.json") || word_pieces
        change(parsed["normalizer"], "BertNormalizer", changes)
        change(parsed["pre_tokenizer"], "ByteLevel", spacing)
        if lowers
          steps = [{type: "Lowercase"}, parsed["normalizer"]].compact
          parsed["normalizer"] = {type: "Sequence", normalizers: steps}
        end
        JSON.generate(parsed)
      end

      def spacing = @settings.slice("add_prefix_space").compact

      def change(step, type, changes)
        step.update(changes) if step.is_a?(Hash) && step["type"] == type
      end

      def word_pieces
        ids = vocabulary
        special = %w[unk sep pad cls mask].to_h { |role| [role, special_token(role)] }
        sep, cls = special.values_at("sep", "cls").map { |token| [token, id_of(token, ids)] }
        {"version" => "1.0", "normalizer" => BERT_NORMALIZER.dup,
         "added_tokens" => added_tokens(ids.slice(*special.values)),
         "pre_tokenizer" => {type: "BertPreTokenizer"},
         "post_processor" => {type: "BertProcessing", sep:, cls:},
         "model" => {type: "WordPiece", vocab: ids, unk_token: special["unk"],
                     continuing_subword_prefix: "##", max_input_chars_per_word: 100}}
      end

      def vocabulary
        text = @checkpoint.text("vocab.txt")
        kind = @settings["tokenizer_class"] || @checkpoint.config["tokenizer_class"]
        unless text && WORD_PIECE_CLASS.match?((kind || "BertTokenizer").to_s)
          raise NotFoundError, "#{@checkpoint.folder} has no tokenizer.json, nor the vocab.txt " \
                               "of a plain BertTokenizer"
        end
        return text.lines(chomp: true).each_with_index.to_h if text.valid_encoding?

        raise DataLossError, "#{@checkpoint.path("vocab.txt")} is not UTF-8"
      end

      def special_token(role)
        token = @settings["#{role}_token"] || "[#{role.upcase}]"
        token.is_a?(Hash) ? token["content"] : token
      end

      def id_of(token, ids)
        ids[token] or raise DataLossError, "#{@checkpoint.path("vocab.txt")} lacks #{token}"
      end

      # The special tokens, and those that the publishers added after the vocabulary.
      def added_tokens(special_ids)
        plain = {"single_word" => false, "lstrip" => false, "rstrip" => false,
                 "normalized" => false, "special" => true}
        by_id = special_ids.to_h { |token, id| [id, {"content" => token}] }
        @checkpoint.json("added_tokens.json")&.each do |token, id|
          by_id[id] ||= {"content" => token, "normalized" => true, "special" => false}
        end
        @settings["added_tokens_decoder"]&.each { |id, token| by_id[id.to_i] = token }
        by_id.sort_by(&:first).map { |id, token| plain.merge(token, "id" => id) }
      end
    end
    private_constant :TokenizerFile
  end
end
