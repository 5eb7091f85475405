# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Batch renormalisation, which corrects a batch's statistics towards the moving ones.
      module Renormalization
        LIMITS = %w[rmin rmax dmax].freeze

        class << self
          # The check of `renorm_clipping:`.
          def limits(given, checks)
            return unless given

            limits = given.transform_keys(&:to_s).compact if given.is_a?(Hash)
            unless limits && (limits.keys - LIMITS).empty?
              checks.refuse(given, "a Hash with any of #{LIMITS.join(", ")}")
            end

            least, most = limits.each_value { checks.number(_1, 0..) }.values_at("rmin", "rmax")
            least && most && least > most ? checks.refuse(given, "such that rmin <= rmax") : limits
          end

          def add_weights(layer, shape)
            mean = layer.moving_mean_initializer
            variance = layer.moving_variance_initializer
            stddev = ->(sizes) { Math.sqrt(Backend.floats(variance.call(sizes))) }
            initializers = {moving_stddev: stddev, renorm_mean: mean, renorm_stddev: stddev}
            State.of(layer).extras[:renorm] = initializers.map do |name, initializer|
              layer.add_weight(name:, shape:, initializer:, trainable: false)
            end
          end

          # The offset and the factor with the correction in them. No gradient flows through that.
          def correct(layer, axes, moments, offset, factor)
            ratio, shift = correction(layer, axes, *moments).map { Tf.stop_gradient(_1) }
            ratio, shift = [ratio, shift].map { _1 * factor } if factor
            [offset ? shift + offset : shift, ratio]
          end

          def update(layer, mean, variance)
            moving_stddev, *own = State.of(layer).extras[:renorm]
            latest = [mean, Math.sqrt(variance + layer.epsilon)]
            MovingAverages.update(own, latest, State.of(layer)[:renorm_momentum])
            MovingAverages.update([layer.moving_mean, moving_stddev], latest, layer.momentum)
            layer.moving_variance.assign(NN.relu(Math.square(moving_stddev) - layer.epsilon))
          end

          private

          def correction(layer, axes, mean, variance)
            _, *usual = State.of(layer).extras[:renorm]
            usual_mean, usual_stddev = usual.map { |statistic| axes.align(statistic) }
            usual_stddev = Math.maximum(usual_stddev, ::Math.sqrt(layer.epsilon))
            rmin, rmax, dmax = State.of(layer)[:renorm_clipping]&.values_at(*LIMITS)
            [clip(Math.sqrt(variance + layer.epsilon) / usual_stddev, rmin, rmax),
             clip((mean - usual_mean) / usual_stddev, dmax && -dmax, dmax)]
          end

          def clip(x, least, most)
            x = Math.maximum(x, least) if least
            most ? Math.minimum(x, most) : x
          end
        end
      end
      private_constant :Renormalization
    end
  end
end
