# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # One row for each sample.
      class Flatten < Layer
        fixed data_format: "channels_last"

        def call(inputs)
          batch, *rest = dims(inputs)
          Tf.reshape(inputs, [batch, product(rest)])
        end
      end

      # Another shape for each sample, in which one dimension may be -1.
      class Reshape < Layer
        settings :target_shape

        def call(inputs)
          batch, *rest = dims(inputs)
          given = product(target_shape - [-1])
          size = product(rest)
          invalid!("shape #{rest} does not fit #{target_shape}") if size.is_a?(Integer) && !fits?(size, given)
          Tf.reshape(inputs, [batch, *target_shape.map { |own| own == -1 ? floor_div(size, given) : own }])
        end

        private

        def fits?(size, given) = target_shape.include?(-1) ? given.positive? && (size % given).zero? : size == given
      end

      # Rows and columns of zeros around an image: one count, one for each axis, or a pair for each.
      class ZeroPadding2D < Layer
        settings padding: 1
        fixed data_format: "channels_last"

        def call(inputs) = Tf.pad(inputs, [[0, 0], *padding, [0, 0]])

        private

        def setting(name, value) = name == :padding ? pair(value).map { |side| pair(side) } : super
        def pair(value) = value.is_a?(Array) ? value : [value, value]
      end
    end
  end
end
