# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # Calls Keras layers as an architecture is built, and remembers which of the publishers' tensors
    # each weight stands for. So one description serves both loading and saving.
    class Wiring
      # A variable is the stored tensor with its axes in the order of `perm`, reshaped.
      Link = Struct.new(:name, :variable, :stored_shape, :perm)

      # The block gives the stored tensor of a name, or nil to leave the weight as it starts.
      def initialize(&stored)
        @links = []
        @stored = stored
      end

      # Call it before making a layer, which takes as much memory as config.json says.
      def check_shape(name, shape)
        stored = @stored.call(name)
        return if stored.nil? || stored.shape == shape

        raise DataLossError, "#{name} has the shape #{stored.shape}, and config.json " \
                             "asks for #{shape}"
      end

      def link(name, variable, stored_shape = variable.shape, perm = nil)
        check_shape(name, stored_shape)
        @links << Link.new(name, variable, stored_shape, perm)
      end

      def dense(name, x, units, activation: nil)
        check_shape("#{name}.weight", [units, x.shape.last])
        layer = Keras::Layers::Dense.new(units, activation:)
        layer.call(x).tap { linear(name, *layer.weights, x.shape.last, units) }
      end

      def layer_norm(name, x, epsilon)
        layer = Keras::Layers::LayerNormalization.new(epsilon:)
        layer.call(x).tap do
          %w[weight bias].zip(layer.weights) { |part, weight| link("#{name}.#{part}", weight) }
        end
      end

      def dropout(x, rate) = rate.zero? ? x : Keras::Layers::Dropout.new(rate).call(x)

      # `names` are those of the query's, the key's, the value's and the output's projections.
      def attention(names, x, heads, dropout: 0.0, mask: nil)
        width = x.shape.last
        layer = Keras::Layers::MultiHeadAttention.new(heads, width / heads, dropout:)
        layer.call(x, x, **{attention_mask: mask}.compact).tap do
          names.zip(layer.weights.each_slice(2)) { |name, pair| linear(name, *pair, width, width) }
        end
      end

      def assign
        @links.each do |link|
          stored = @stored.call(link.name) or next
          stored = Tf.transpose(stored, perm: link.perm) if link.perm
          link.variable.assign(Tf.reshape(Tf.cast(stored, :float), link.variable.shape))
        end
      end

      # The present weights in their stored form, by name.
      def tensors = @links.to_h { |link| [link.name, stored_form(link)] }

      private

      def linear(name, kernel, bias, inputs, outputs)
        link("#{name}.weight", kernel, [outputs, inputs], [1, 0])
        link("#{name}.bias", bias, [outputs])
      end

      def stored_form(link)
        return Tf.reshape(link.variable, link.stored_shape) unless link.perm

        turned = Tf.reshape(link.variable, link.stored_shape.values_at(*link.perm))
        Tf.transpose(turned, perm: link.perm.each_index.map { |axis| link.perm.index(axis) })
      end
    end
    private_constant :Wiring
  end
end
