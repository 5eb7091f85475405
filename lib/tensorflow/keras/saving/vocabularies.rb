# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Where Keras keeps what lookup layers have learned: the tokens as lines of text under
      # assets/, and the idf weights in the weights file.
      module Vocabularies
        # A layer's idf weights, with as much of a variable as a weights file needs.
        class IdfWeights
          def initialize(state)
            @state = state
          end

          def name = "#{@state.owner.name}/idf_weights"
          def dtype = :float
          def shape = [@state.width]
          def read_value = vocabulary.idf
          def assign(weights) = @state.install(vocabulary.with_idf(weights))

          private

          def vocabulary
            @state.vocabulary || raise(FailedPreconditionError, "#{name} needs a vocabulary first")
          end
        end

        class << self
          # The idf weights of the layer at this path, by their own paths.
          def weights(layer, path)
            state = State.of(layer)
            return {} unless lookup?(layer) && state.tf_idf?

            folders(layer, path).to_h do |folder|
              ["#{folder}/vars/idf_weights", IdfWeights.new(state)]
            end
          end

          # The entries for an archive. `layers` has each layer by its path.
          def entries(layers)
            layers.select { |_, layer| lookup?(layer) }.flat_map do |path, layer|
              state = State.of(layer)
              next [] unless state.in_text_file?

              text = state.entries.map { |token| token.to_s.b }.join("\n")
              folders(layer, path).map { |folder| [file_in(folder), [text]] }
            end
          end

          # Gives each layer its tokens, unless its config had them.
          def read(layers, archive, most_bytes)
            layers.each do |path, layer|
              next unless lookup?(layer) && State.of(layer).in_text_file?

              fill(State.of(layer), archive.read(file_in(path), most_bytes))
            rescue NotFoundError
              raise DataLossError, "it lacks the vocabulary of #{layer.name}, #{file_in(path)}"
            end
          end

          private

          def lookup?(layer)
            layer in Layers::StringLookup | Layers::IntegerLookup | Layers::TextVectorization
          end

          def file_in(folder) = "assets/#{folder}/vocabulary.txt"

          # Python's TextVectorization holds a StringLookup, and both store the same.
          def folders(layer, path)
            layer.is_a?(Layers::TextVectorization) ? [path, "#{path}/_lookup_layer"] : [path]
          end

          # Python writes in the encoding of its locale, and the file does not say which that was.
          def warn_of_encoding(layer, text)
            return if text.dup.force_encoding(Encoding::UTF_8).valid_encoding?

            warn "the vocabulary of #{layer.name} is not UTF-8, so some tokens will match no " \
                 "text. If it is from Windows, save it again there with PYTHONUTF8=1"
          end

          def fill(state, text)
            warn_of_encoding(state.owner, text)
            # Python on Windows ends every line with both. Empty lines at the end are no tokens.
            lines = text.split(text.match?(/(?<!\r)\n/n) ? "\n" : "\r\n")
            list = state.numbering.listed(state.numbering.parse(lines))
            unless list.size == (state.promised_size || list.size)
              raise DataLossError, "the vocabulary of #{state.owner.name} has #{list.size} lines " \
                                   "for #{state.promised_size} tokens"
            end
            # It was saved before `adapt`.
            return if list == state.numbering.special

            Dispatch::Scope.eagerly { state.install(state.numbering.vocabulary(list)) }
          end
        end
      end
    end
  end
end
