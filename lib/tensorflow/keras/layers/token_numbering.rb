# frozen_string_literal: true

require_relative "../../files/vocabulary_file"
require_relative "buckets"
require_relative "vocabulary"

module TensorFlow
  module Keras
    module Layers
      # How a layer's settings number its tokens: the mask first, then the places for tokens that
      # are out of vocabulary (OOV), and then the rest.
      class TokenNumbering
        # `dtype` is that of the tokens.
        def initialize(dtype, settings)
          @dtype = dtype
          @settings = settings
          @mask, @oov, @oov_count = settings.values_at(:mask_token, :oov_token, :num_oov_indices)
          # In the other modes a masked token has no place.
          @masks = settings[:output_mode] == "int" ? [*@mask] : []
        end

        def special = @masks + ([@oov] * @oov_count)

        # `given` is an Array or a tensor, with or without the special tokens, or a file's path.
        def listed(given)
          given = special + parse(Files::VocabularyFile.lines(given)) if path?(given)
          given = given.value if given.is_a?(Tensor)
          given = given.map { _1.is_a?(Symbol) ? _1.name : _1 } if given.is_a?(Array)
          kind = @dtype == :string ? String : Integer
          return Backend.tensor(given, @dtype).value if given.is_a?(Array) && given.all?(kind)

          Backend.invalid!("the vocabulary must list #{kind}s, got #{Backend.brief(given)}")
        end

        # The tokens that lines of text stand for.
        def parse(lines)
          return lines if @dtype == :string

          lines.map do |line|
            Integer(line, 10, exception: false) ||
              Backend.invalid!("the vocabulary has #{Backend.brief(line)}, which is no integer")
          end
        end

        # The Vocabulary of what `listed` gave.
        def vocabulary(list)
          tokens = list.first(special.size) == special ? list.drop(special.size) : list
          check(tokens)
          Vocabulary.new(special, tokens, @dtype, (@oov if @settings[:invert]))
        end

        # Those of the ranked tokens that a vocabulary may have.
        def best(ranked)
          tokens = ranked - [@mask, @oov]
          most = @settings[:max_tokens]
          most ? tokens.first([most - special.size, 0].max) : tokens
        end

        # The number of each value. Where the mask has no place, it gets `width`, which is none.
        def numbers(values, vocabulary, width)
          found, numbers = vocabulary.numbers_of(values)
          if @mask
            masked = values.eq(@mask)
            numbers = Tf.where(masked, x: @masks.empty? ? width : 0, y: numbers)
            found = Math.logical_or(found, masked)
          end
          return Tf.where(found, x: numbers, y: oov_numbers(values)) if @oov_count.positive?

          strangers = Tf.gather_nd(Tf.reshape(values, [-1]), Tf.where(~Tf.reshape(found, [-1])))
          message = "num_oov_indices is 0, and the vocabulary lacks"
          Backend.op(:Assert, Tf.reduce_all(found), [message, strangers])
          Tf.identity(numbers)
        end

        private

        def path?(given) = given.is_a?(String) || given.respond_to?(:to_path)

        def check(tokens)
          Backend.invalid!("the vocabulary has no tokens") if tokens.empty?
          repeated, = tokens.tally.find { |_, count| count > 1 }
          Backend.invalid!("the vocabulary has #{repeated.inspect} more than once") if repeated
          reserved, = tokens & [@mask, (@oov if @settings[:invert])]
          if reserved
            Backend.invalid!("the vocabulary has the special token #{reserved.inspect} out of " \
                             "place; start it with #{special}, or leave those out")
          end
          size = special.size + tokens.size
          return if size <= (@settings[:max_tokens] || size)

          Backend.invalid!("the vocabulary has #{size} tokens with the special ones, " \
                           "and max_tokens is #{@settings[:max_tokens]}")
        end

        def oov_numbers(values)
          return @masks.size if @oov_count == 1
          return (values % @oov_count) + @masks.size if @settings[:oov_method] == "floormod"

          Buckets.of(values, @oov_count, @settings[:salt]) + @masks.size
        end
      end
      private_constant :TokenNumbering
    end
  end
end
