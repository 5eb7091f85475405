# frozen_string_literal: true

require_relative "../finite"

module TensorFlow
  module Keras
    # The layers that shift and scale by statistics.
    module Layers
      # Has weights along `axis`.
      class AlongAxes < Layer
        private

        def kept_axes(rank) = [*axis].map { |own| axis_in(own, rank) }.sort
        def other_axes(rank) = [*0...rank] - kept_axes(rank)
        def kept_sizes(shape) = shape.values_at(*kept_axes(shape.size))

        # The weight's values, ready to broadcast against x.
        def beside(x, weight)
          kept = kept_axes(rank_of(x))
          return tensor(weight) if kept == [*(x.num_dims - kept.size)...x.num_dims]

          sizes = weight.shape
          Tf.reshape(weight, Array.new(x.num_dims) { |own| kept.include?(own) ? sizes.shift : 1 })
        end
      end

      # Those with a learned scale and offset.
      class Rescaled < AlongAxes
        settings axis: -1
        keyword_settings epsilon: 0.001, center: true, scale: true, beta_initializer: "zeros",
                         gamma_initializer: "ones", beta_regularizer: nil, gamma_regularizer: nil
        fixed beta_constraint: nil, gamma_constraint: nil

        attr_reader :gamma, :beta

        def build(input_shape)
          @gamma = weight_named(:gamma, kept_sizes(input_shape)) if scale
          @beta = weight_named(:beta, kept_sizes(input_shape)) if center
        end

        private

        def normalized(x, mean, variance)
          offset, factor = [@beta, @gamma].map { |weight| weight && beside(x, weight) }
          NN.batch_normalization(x, mean, variance, offset, factor, epsilon)
        end
      end

      # Normalises over the batch while training, and by moving statistics otherwise or when frozen.
      class BatchNormalization < Rescaled
        settings momentum: 0.99
        keyword_settings moving_mean_initializer: "zeros", moving_variance_initializer: "ones"
        fixed synchronized: false, renorm: false
        ignored :renorm_clipping, :renorm_momentum

        attr_reader :moving_mean, :moving_variance

        def build(input_shape)
          super
          @moving_mean, @moving_variance = %i[moving_mean moving_variance].map do |name|
            initializer = own_settings[:"#{name}_initializer"]
            add_weight(name:, shape: kept_sizes(input_shape), initializer:, trainable: false)
          end
        end

        def call(inputs, training: false)
          x = floats(inputs)
          return normalized(x, beside(x, @moving_mean), beside(x, @moving_variance)) unless training && trainable?

          moments = NN.moments(x, other_axes(rank_of(x)), keepdims: true)
          update = -> { [@moving_mean, @moving_variance].zip(moments) { |moving, moment| follow(moving, moment) } }
          Invocation.pass.updates&.push(update) || update.call
          normalized(x, *moments)
        end

        private

        def follow(moving, moment)
          moving.assign((moving * momentum) + (Tf.reshape(moment, moving.shape) * (1.0 - momentum)))
        end
      end

      # Normalises each sample over `axis`.
      class LayerNormalization < Rescaled
        fixed rms_scaling: false

        def call(inputs)
          x = floats(inputs)
          normalized(x, *NN.moments(x, kept_axes(rank_of(x)), keepdims: true))
        end
      end

      # Standardises features by a mean and a variance, which are given or come from `adapt`.
      class Normalization < AlongAxes
        settings axis: -1, mean: nil, variance: nil, invert: false

        def build(input_shape)
          invalid!("give both mean: and variance:, or neither") unless mean.nil? == variance.nil?
          @shape = kept_sizes(input_shape)
          return if mean

          @moments = {mean: "zeros", variance: "ones"}.map do |name, initializer|
            add_weight(name:, shape: @shape, initializer:, trainable: false)
          end
          add_weight(name: :count, shape: [], initializer: "zeros", trainable: false, dtype: :int64)
        end

        def call(inputs)
          x = floats(inputs)
          moments = @moments || [mean, variance].map { |given| Tf.broadcast_to(floats(given), @shape) }
          center, spread = moments.map { |moment| beside(x, moment) }
          deviation = Math.maximum(Math.sqrt(spread), Targets::EPSILON)
          invert ? center + (x * deviation) : (x - center) / deviation
        end

        # Learns from values with a batch dimension, or from a dataset of batches.
        def adapt(data)
          invalid!("#{name} was given its mean and variance") if mean
          batches = data.is_a?(Data::Dataset) ? data : [data]
          count, *moments = batches.each.reduce([0, 0.0, 0.0]) { |total, batch| merged(total, batch) }
          invalid!("there is no data to adapt to") if count.zero?
          Weights.assign(@moments, moments.map { |value| floats(value) })
          self
        end

        private

        def merged((count, center, spread), batch)
          x = cast_to(Dispatch::Structure.flatten(accept_input(batch)).first, :double)
          problem = Finite.problem(x, "the data for adapt")
          Finite.refuse(problem) if problem
          build_once([x])
          size = product(x.shape.values_at(*other_axes(x.num_dims)))
          return [count, center, spread] if size.zero?

          own_center, own_spread = NN.moments(x, other_axes(x.num_dims))
          share = size.fdiv(count + size)
          shift = own_center - center
          pooled = ((1 - share) * spread) + (own_spread * share) + (shift * shift * (share * (1 - share)))
          [count + size, center + (shift * share), pooled]
        end
      end

      private_constant :AlongAxes, :Rescaled
    end
  end
end
