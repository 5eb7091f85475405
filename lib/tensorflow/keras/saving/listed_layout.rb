# frozen_string_literal: true

require_relative "leftovers"

module TensorFlow
  module Keras
    module Saving
      # The layout in which version 1 of the gem wrote and read all weights: the layers within a
      # subclass are in one list, as those of a Sequential are, whichever attributes hold them.
      module ListedLayout
        PATH = %r{\A(layers/[^/]+/)*((cell|optimizer|(query|key|value|output)_dense)/)?vars/\d+\z}

        class << self
          # Whether to read the file so, for a model that has these paths by its attributes.
          #
          # Paths alone cannot tell for a subclass that has `@layers`, so there the writer decides.
          def serves?(file, model_paths)
            return false unless file.paths.grep_v(Leftovers::UNUSED).all?(PATH)

            !model_paths.all?(PATH) || by_version1?(file)
          end

          private

          # Python gives the model a group for its own weights even if it has none, and later
          # releases put its name there, as the gem now does. Version 1 did neither.
          def by_version1?(file)
            return !file.texts("vars").to_h.key?("name") if file.shape("vars/0")

            !group?(file, "vars")
          end

          def group?(file, path)
            file.texts(path)
            true
          rescue DataLossError
            false
          end
        end
      end
    end
  end
end
