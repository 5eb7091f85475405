# frozen_string_literal: true

require_relative "checkpoint"
require_relative "wiring"

module TensorFlow
  module Pretrained
    # The architectures, by the `model_type` of config.json.
    module Catalog
      # The kind of Model, and the architecture that builds it.
      TYPES = {
        "bert" => %i[TextModel Bert],
        "distilbert" => %i[TextModel DistilBert],
        "roberta" => %i[TextModel Roberta],
        "xlm-roberta" => %i[TextModel Roberta],
        "resnet" => %i[ImageModel ResNet],
        "vit" => %i[ImageModel Vit]
      }.freeze

      CLASSIFIER = /For(Sequence|Image)Classification\z/
      # Those whose head, if any, served only their first training.
      HEADLESS = /(?<!Head)Model\z|For(MaskedLM|PreTraining|MaskedImageModeling)\z/

      class << self
        def open(folder, optimize:, labels:)
          checkpoint = Checkpoint.new(folder, digest: optimize) { check(folder, _1, labels) }
          kind, architecture = TYPES.fetch(checkpoint.config["model_type"])
          Pretrained.const_get(kind)
                    .new(checkpoint, Architectures.const_get(architecture), optimize:, labels:)
        end

        # Refuses what config.json alone rules out, before any weights are fetched or read.
        def check(name, config, new_labels)
          type = config["model_type"]
          unless TYPES.key?(type)
            raise UnimplementedError, "#{name} is a model of type #{type.inspect}; " \
                                      "the gem knows #{TYPES.keys.join(", ")}"
          end
          task = task_of(config)
          return if new_labels || task.nil? || task.match?(CLASSIFIER) || task.match?(HEADLESS)

          raise UnimplementedError, "#{name} is a #{task}, whose head the gem does not have; " \
                                    "it embeds, classifies and ranks whole texts and photos"
        end

        def classifier?(config) = CLASSIFIER.match?(task_of(config))

        private

        def task_of(config) = Array(config["architectures"]).first&.to_s
      end
    end
    private_constant :Catalog
  end
end
