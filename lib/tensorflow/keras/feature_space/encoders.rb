# frozen_string_literal: true

module TensorFlow
  module Keras
    class FeatureSpace < Layer
      # The ops for one adapted feature. An encoder never changes. It takes [batch, 1], and its
      # `pieces` side by side are the feature's columns.
      module Encoders
        class << self
          def for(feature, learned)
            case feature[:kind]
            when "float_discretized" then Bins.new(feature, learned)
            when /\Afloat/ then Number.new(feature, learned)
            when /categorical\z/ then Lookup.new(feature, learned)
            when /hashed\z/ then Hashed.new(feature[:num_bins], feature)
            else Text.new(feature, learned)
            end
          end

          # Only NaN differs from itself. Lite has no IsNan.
          def filled(x, mean) = Tf.where(x.ne(x), x: mean, y: x)
        end

        # A number, shifted and scaled.
        class Number
          def initialize(feature, learned)
            @mean = Float(learned.fetch("mean"))
            @scale, @offset = feature.values_at(:scale, :offset)
            return unless feature[:kind] == "float_normalized"

            # Keras divides by 1e-7 where all values were alike, and any other then swamps the rest.
            deviation = ::Math.sqrt(Float(learned.fetch("variance")).abs)
            @factor = deviation.zero? ? 1.0 : 1 / deviation
          end

          def pieces(x)
            x = Encoders.filled(x, @mean)
            return [(x - @mean) * @factor] if @factor

            [@scale ? (x * @scale) + @offset : x]
          end
        end

        # What gives each value one of `count` numbers, in `numbers`.
        class Numbered
          # It is no integer that a double holds exactly, so no category has it.
          GAP = -(2**62)

          def initialize(count, feature)
            @count = count
            @one_hot = feature[:output_mode] == "one_hot"
          end

          def pieces(x)
            [@one_hot ? Tf.one_hot(Tf.squeeze(numbers(x), axis: 1), @count) : numbers(x)]
          end

          private

          # A fraction is a gap too. Lite can only cast doubles, and not compare them.
          def tokens(x)
            return x if x.dtype == :string

            whole = Backend.cast_to(x, :int64)
            Tf.where(Backend.floats(whole).eq(Backend.floats(x)), x: whole, y: GAP)
          end

          def buckets(tokens, count) = Layers.const_get(:Buckets).of(tokens, count, nil)
        end

        # The bin of a number.
        class Bins < Numbered
          def initialize(feature, learned)
            @mean = Float(learned.fetch("mean"))
            @boundaries = feature[:bin_boundaries] || learned.fetch("bin_boundaries")
            super(feature[:num_bins], feature)
          end

          def numbers(x)
            bins = Backend.op(:Bucketize, Encoders.filled(x, @mean), boundaries: @boundaries)
            Backend.cast_to(bins, :int64)
          end
        end

        # The bucket of a value's hash.
        class Hashed < Numbered
          def numbers(x) = buckets(tokens(x), @count)
        end

        # The bucket of several features' numbers.
        class Cross < Numbered
          def numbers(columns) = Layers::HashedCrossing.new(@count, name: "cross").call(columns)
        end

        # The place of a category, after those for unknown ones.
        class Lookup < Numbered
          # Up to here, comparing with each category takes less time than a search.
          FEW = 64

          def initialize(feature, learned)
            @tokens = learned.fetch("vocabulary")
            @unknown = feature[:num_oov_indices]
            @dtype = Kinds.dtype(feature) == :string ? :string : :int64
            @listed = Backend.tensor(@tokens, @dtype)
            @table = Layers.const_get(:TokenTable).new(@listed)
            super(@unknown + @tokens.size, feature)
          end

          def numbers(x)
            given = tokens(x)
            found, places = @table.find(given)
            Tf.where(found, x: places + @unknown, y: unknown_numbers(given))
          end

          def pieces(x)
            return super unless @one_hot && @unknown == 1 && @tokens.size <= FEW

            hits = Backend.floats(tokens(x).eq(@listed))
            [1.0 - Math.reduce_sum(hits, axis: 1, keepdims: true), hits]
          end

          private

          def unknown_numbers(given)
            return 0 if @unknown == 1

            @dtype == :string ? buckets(given, @unknown) : given % @unknown
          end
        end

        # Which words a text has.
        class Text
          def initialize(feature, learned)
            vocabulary, idf_weights = learned.values_at("vocabulary", "idf_weights")
            # A String would name a file to read.
            Backend.invalid!("a config must list its vocabulary") unless vocabulary.is_a?(Array)

            @layer = Layers::TextVectorization.new(vocabulary:, idf_weights:, name: "text",
                                                   **feature.slice(:ngrams, :output_mode))
          end

          def pieces(x) = [Backend.floats(@layer.call(x))]
        end
      end
      private_constant :Encoders
    end
  end
end
