# frozen_string_literal: true

require_relative "hub"
require_relative "pretrained/model"
require_relative "pretrained/catalog"
require_relative "pretrained/image_model"
require_relative "pretrained/text_model"

module TensorFlow
  # Public models by name, for embeddings, classification, ranking and fine-tuning.
  module Pretrained
    class << self
      # Loads a model by its name on Hugging Face, or from a folder, and returns a {Model}.
      #
      # `revision:` is a branch, a tag or a commit of a named model. `labels:` puts on a new,
      # untrained head with those classes. `optimize:` is `true` or `:int8`, as for
      # {TensorFlow.load_model}.
      #
      # @example
      #   # A folder. A name is like "sentence-transformers/all-MiniLM-L6-v2".
      #   Tf::Pretrained.load("pretrained/sentiment").labels # => ["NEGATIVE", "POSITIVE"]
      def load(name, revision: nil, optimize: false, labels: nil)
        optimize = Serving::Loader.optimization(optimize)
        labels = Labels.checked(labels) unless labels.nil?
        if labels && optimize
          raise InvalidArgumentError, "a new head must be trained first: load with labels:, " \
                                      "fit and save, and then load that with optimize:"
        end

        folder = folder_of(name, revision) { |config| Catalog.check(name, config, labels) }
        Dispatch::Scope.eagerly { Catalog.open(folder, optimize:, labels:) }
      end

      private

      def folder_of(name, revision, &)
        return Hub.folder(name, revision:, &) if name.is_a?(String) && !folder?(name)
        raise InvalidArgumentError, "revision: does not apply to the folder #{name}" if revision

        Files::Paths.full(name)
      end

      # No name on the hub starts as a path does.
      def folder?(name)
        name.b.start_with?("/", ".", "~") || File.directory?(Files::Paths.full(name))
      end
    end
  end
end
