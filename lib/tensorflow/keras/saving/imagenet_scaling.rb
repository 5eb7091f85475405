# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # EfficientNet's published weights hold ImageNet's standard deviations where its Normalization
      # keeps variances. Keras makes up for that with one more Rescaling, but only when it downloads
      # them itself. So weights that descend from them were trained with that layer or without it.
      module ImagenetScaling
        DEVIATIONS = [0.229, 0.224, 0.225].freeze
        FACTORS = DEVIATIONS.map { |deviation| 1 / ::Math.sqrt(deviation) }.freeze
        ADVICE = "These weights descend from ImageNet's, and may need an extra Rescaling. Make " \
                 "the EfficientNet with imagenet_scaling: true if they are the published ones or " \
                 "come from weights=\"imagenet\" in Python, and with false if they were trained " \
                 "without that layer"

        class << self
          def holds_deviations?(normalization)
            _mean, variance = normalization.get_weights
            pairs = variance.value.zip(DEVIATIONS)
            pairs.size == DEVIATIONS.size && pairs.all? { |own, known| (own - known).abs < 1e-6 }
          end

          # Notes that no Rescaling follows the layer, and that nobody chose so.
          def watch(normalization) = State.of(normalization).extras[:lacks_imagenet_scaling] = true

          # For a model that has just taken weights from a file.
          def warn_if_lacking(model)
            layers = State.of(model).all_layers
            watched = layers.select { |layer| State.of(layer).extras[:lacks_imagenet_scaling] }
            warn "#{model.name}: #{ADVICE}" if watched.any? { |layer| holds_deviations?(layer) }
          end
        end
      end
    end
  end
end
