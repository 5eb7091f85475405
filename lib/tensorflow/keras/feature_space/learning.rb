# frozen_string_literal: true

module TensorFlow
  module Keras
    class FeatureSpace < Layer
      # What `adapt` learns about one feature. Each learner takes columns of shape [batch, 1], and
      # gives plain values that a config can hold.
      module Learning
        # nil for a feature that has nothing to learn.
        def self.start(name, feature)
          case feature[:kind]
          when /\Afloat/ then Numbers.new(name, feature)
          when /categorical\z/ then Categories.new(name, feature)
          when "text" then Words.new(name, feature)
          end
        end

        # What the learners share.
        class Learner
          def initialize(name, feature)
            @name = name
            @feature = feature
          end

          private

          def refuse_empty = Backend.invalid!("#{@name} is empty in every record")

          # The first of the tokens that fit beside `reserved` special ones.
          def best(tokens, reserved)
            refuse_empty if tokens.empty?
            room = (@feature[:max_tokens] || (tokens.size + reserved)) - reserved
            Backend.invalid!("max_tokens of #{@name} must be above #{reserved}") if room < 1

            tokens.first(room).map { |token| token.is_a?(String) ? utf8(token) : token }
          end

          def utf8(token)
            text = token.dup.force_encoding(Encoding::UTF_8)
            return text if text.valid_encoding?

            Backend.invalid!("#{@name} has #{Backend.brief(text)}, which is not UTF-8")
          end
        end

        # The mean and the variance, and any boundaries of bins.
        class Numbers < Learner
          def initialize(name, feature)
            super
            @count = 0
            @mean = @squares = 0.0
            binned = feature[:num_bins] && !feature[:bin_boundaries]
            @quantiles = Layers.const_get(:Quantiles).new(0.01) if binned
          end

          # Welford's way, which stays exact where the mean is large.
          def add(column, _table)
            numbers = column.value.flatten.reject(&:nan?)
            @quantiles&.add(numbers) if numbers.any?
            numbers.each do |number|
              step = number - @mean
              @mean += step / (@count += 1)
              @squares += step * (number - @mean)
            end
          end

          def result
            refuse_empty if @count.zero?
            {"mean" => @mean, "variance" => @squares / @count,
             "bin_boundaries" => @quantiles&.boundaries(@feature[:num_bins])}.compact
          end
        end

        # The categories, the most frequent first.
        class Categories < Learner
          def initialize(name, feature)
            super
            @counts = Hash.new(0)
          end

          def add(column, table)
            column.value.each_with_index do |(value), place|
              next if Dispatch::Records::Values.gap?(value)

              token = value.is_a?(Float) ? Dispatch::Records::Values.convert(value, :int64) : value
              @counts[token || table.refuse(@name, place, value, "a whole number")] += 1
            end
          end

          # Ties fall as in Keras.
          def result
            ranked = @counts.sort_by { |token, count| [count, token] }.reverse.map(&:first)
            {"vocabulary" => best(ranked, @feature[:num_oov_indices])}
          end
        end

        # The words of texts, the most frequent first.
        class Words < Learner
          def initialize(name, feature)
            super
            @weighted = feature[:output_mode] == "tf_idf"
            @counts = Layers.const_get(:TokenCounts).new(by_document: @weighted)
            settings = State.of(Layers::TextVectorization.new(ngrams: feature[:ngrams])).settings
            @tokenizer = Layers.const_get(:Tokenizer).new(settings)
          end

          def add(column, _table) = @tokenizer.each_part(column) { |tokens| @counts.add(tokens) }

          def result
            ranked = @counts.ranked - [""]
            words = best(ranked, 1)
            weights = ranked.first(words.size).map { |word| @counts.idf(word) } if @weighted
            {"vocabulary" => words, "idf_weights" => weights}.compact
          end
        end
      end
      private_constant :Learning
    end
  end
end
