# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The steps of the convolution layers that no op takes.
      module Sliding
        class << self
          # Makes a weight by the layer's settings whose names start with `prefix`.
          def weight(layer, name, shape, prefix: name)
            options = %i[initializer regularizer].to_h do |option|
              [option, layer.public_send(:"#{prefix}_#{option}")]
            end
            # A subclass written for version 1 may use that reader's name for something else.
            constraint = State.of(layer)[:"#{prefix}_constraint"]
            layer.add_weight(name:, shape:, constraint:, **options)
          end

          # The input as floats. An op would take a multiple of the channels for groups.
          def input(inputs, channels)
            x = Backend.floats(inputs)
            given = x.shape&.last
            return x if given.nil? || given == channels

            Backend.invalid!("the input must have #{channels} channels, got shape #{x.shape}")
          end

          # Applies the layer's bias and activation.
          def finish(layer, y)
            y = NN.bias_add(y, layer.bias) if layer.use_bias
            Backend.activate(y, layer.activation)
          end

          # How many positions a dilated window covers.
          def span(size, dilation) = ((size - 1) * dilation) + 1

          # With these zeros in front, each window ends at its own step.
          def pad_causally(sequences, size, dilation)
            Tf.pad(sequences, [[0, 0], [span(size, dilation) - 1, 0], [0, 0]])
          end

          # Yields each group's channels and filters. The op's own groups have no gradient on the
          # CPU.
          def in_groups(x, kernel, groups, &)
            return yield x, kernel if groups == 1

            parts, kernels = [x, kernel].map { |whole| Tf.split(whole, groups, axis: -1) }
            Tf.concat(parts.zip(kernels).map(&), -1)
          end

          # Whether each group of a convolution is one channel, and `depthwise` can compute it. That
          # is one op, where `in_groups` takes one for each channel.
          def depthwise?(layer, kernel)
            one_each = layer.groups > 1 && kernel.shape[-2] == 1
            one_each && layer.kernel_size.size <= 2 && layer.padding != "causal"
          end

          # Convolves each channel of sequences or images by itself, with the layer's window.
          def depthwise(layer, inputs, kernel)
            x = input(inputs, kernel.shape[-2])
            strides = layer.strides
            rates = layer.dilation_rate
            return depthwise_2d(x, kernel, strides, rates, layer.padding) if strides.size == 2

            # A sequence is an image of one row, on which a stride downwards changes nothing.
            images = depthwise_2d(Tf.expand_dims(x, 1), Tf.expand_dims(kernel, 0),
                                  strides * 2, [1, *rates], layer.padding)
            Tf.squeeze(images, axis: 1)
          end

          private

          # The op takes neither two different strides, nor a stride beside a dilation. In those
          # cases it visits every position, and a slice keeps those that the strides reach.
          def depthwise_2d(x, kernel, strides, rates, padding)
            down, across = strides
            if down == across && (down == 1 || rates.all?(1))
              return NN.depthwise_conv2d(x, kernel, strides, padding, dilations: rates)
            end

            x = pad_same(x, kernel.shape, strides, rates) if padding == "same"
            everywhere = NN.depthwise_conv2d(x, kernel, 1, :valid, dilations: rates)
            everywhere[true, (0..).step(down), (0..).step(across)]
          end

          # Adds the zeros that "same" padding stands for. An odd one goes at the end.
          def pad_same(x, window, strides, rates)
            pairs = Backend.dims(x)[1..-2].each_with_index.map do |size, axis|
              from_last_start = ((size - 1) % strides[axis]) + 1
              missing = Backend.greater_of(-from_last_start + span(window[axis], rates[axis]), 0)
              before = Backend.floor_div(missing, 2)
              [before, missing - before]
            end
            Tf.pad(x, [[0, 0], *pairs, [0, 0]])
          end
        end
      end
      private_constant :Sliding
    end
  end
end
