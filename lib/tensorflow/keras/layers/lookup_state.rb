# frozen_string_literal: true

require_relative "adapting"
require_relative "categories"
require_relative "token_counts"
require_relative "token_numbering"
require_relative "token_state"

module TensorFlow
  module Keras
    module Layers
      # All that Keras keeps about a layer with a vocabulary.
      class LookupState < TokenState
        # What Python takes for the end of a line when it reads a vocabulary.
        LINE_BREAK = /[\n\v\f\r\x1c-\x1e\u0085\u2028\u2029]/

        # The size of the vocabulary that a config promised. Its file is read after the wiring.
        attr_accessor :promised_size
        attr_reader :numbering

        # Ends the constructor. `implied` has the settings of a lookup that this layer lacks.
        def start(dtype, **implied)
          @dtype = dtype
          check_settings
          @numbering = TokenNumbering.new(dtype, settings.merge(implied))
          replace(self[:vocabulary], self[:idf_weights]) if self[:vocabulary] || self[:idf_weights]
        end

        # nil until it has one.
        def vocabulary = extras[:learned]
        def entries = vocabulary&.entries || @numbering.special
        def tf_idf? = self[:output_mode] == "tf_idf"

        # How many places an encoded output has, or nil if that is still open.
        def width(size = vocabulary&.size || @promised_size)
          self[:pad_to_max_tokens] ? self[:max_tokens] : size
        end

        # Takes the arguments of `set_vocabulary`.
        def replace(given, idf_weights)
          unless tf_idf? == !idf_weights.nil?
            Backend.invalid!("a vocabulary has idf_weights in :tf_idf mode, and in no other")
          end

          list = @numbering.listed(given)
          weights = idf_weights && checked_idf(idf_weights, list.size)
          install(Dispatch::Scope.eagerly { weighted(@numbering.vocabulary(list), weights) })
          settings.update(vocabulary: list, idf_weights: weights) if self[:vocabulary]
        end

        # A block gets each batch and the TokenCounts, to add that batch's tokens itself.
        def adapt(data, steps)
          Backend.invalid!("#{owner.name} was given its vocabulary") if self[:vocabulary]

          counts = TokenCounts.new(by_document: tf_idf?)
          Adapting.each_batch(data, steps) do |batch, whole|
            batch = as_tokens(batch)
            batch = Tf.expand_dims(batch, -1) if batch.num_dims == 1 && whole
            block_given? ? yield(batch, counts) : counts.add(batch)
          end
          tokens = @numbering.best(counts.ranked)
          replace(tokens, (tokens.map { |token| counts.idf(token) } if tf_idf?))
        end

        # The input in the dtype of the tokens.
        def as_tokens(inputs)
          return Backend.cast_to(Categories.numbers(inputs), :int64) unless @dtype == :string

          x = Backend.tensor(inputs)
          x.dtype == :string ? x : Backend.invalid!("the input must be strings, got #{x.dtype}")
        end

        # The number of each token.
        def numbers(tokens)
          return @numbering.numbers(tokens, vocabulary, width) if vocabulary

          Adapting.unready(tokens, missing)
        end

        # The token of each number.
        def tokens(inputs)
          numbers = Backend.cast_to(Categories.numbers(inputs), :int64)
          return vocabulary.tokens_of(numbers) if vocabulary

          Tf.gather(Backend.tensor([self[:oov_token]], @dtype), Adapting.unready(numbers, missing))
        end

        # The numbers in the layer's output mode.
        def encode(numbers)
          mode = self[:output_mode]
          return numbers if mode == "int"
          return Categories.encode(numbers, mode, settled_width, :int64) unless tf_idf?

          counts = Categories.encode(numbers, "count", settled_width, :float)
          # While a file is being wired, its weights are still to come.
          vocabulary&.idf ? counts * vocabulary.idf : counts
        end

        # The width, which later layers may from now on depend on.
        def settled_width = @settled_width = width || raise(FailedPreconditionError, missing)

        # What a config has beside the settings. Tokens that lines of text cannot hold go in it too.
        def config_entries
          size = {"vocabulary_size" => vocabulary&.size}
          return size if self[:vocabulary] || fits_lines?

          idf_weights = vocabulary.idf&.value&.first(vocabulary.size)
          {**size, "vocabulary" => entries, "idf_weights" => idf_weights}
        end

        # Whether a .keras file has its vocabulary as a text file.
        def in_text_file? = !self[:vocabulary] && fits_lines?

        def install(fresh)
          if @settled_width && @settled_width != width(fresh.size)
            raise FailedPreconditionError,
                  "#{owner.name} has given outputs of #{@settled_width} places, and this " \
                  "vocabulary has #{fresh.size}; use pad_to_max_tokens: true, or a new layer"
          end

          extras[:learned] = fresh
        end

        private

        def missing = "#{owner.name} has no vocabulary yet; call adapt or set_vocabulary"

        def fits_lines?
          return true unless vocabulary && @dtype == :string

          texts = entries.map { |token| token.dup.force_encoding(Encoding::UTF_8).scrub }
          !texts.last.empty? && texts.none?(LINE_BREAK)
        end

        def check_settings
          if self[:pad_to_max_tokens] && !self[:max_tokens]
            Backend.invalid!("pad_to_max_tokens: needs max_tokens:")
          end
          return unless self[:invert] && self[:output_mode] != "int"

          Backend.invalid!("invert: needs output_mode: :int")
        end

        def checked_idf(given, size)
          weights = Backend.floats(given)
          return weights.value if weights.shape == [size]

          Backend.invalid!("#{size} tokens need as many idf_weights, got shape #{weights.shape}")
        end

        # Special tokens without a weight get the mean one, and padding gets 0.
        def weighted(fresh, weights)
          return fresh unless weights

          front = [weights.sum / weights.size] * (fresh.size - weights.size)
          back = [0.0] * (width(fresh.size) - fresh.size)
          fresh.with_idf(Backend.tensor(front + weights + back, :float))
        end
      end
      private_constant :LookupState
    end
  end
end
