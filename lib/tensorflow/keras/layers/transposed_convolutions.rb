# frozen_string_literal: true

require_relative "convolutional"

module TensorFlow
  module Keras
    module Layers
      # What Conv1DTranspose, Conv2DTranspose and Conv3DTranspose share.
      class TransposedConvolution < Convolutional
        Declaration.write(self) do
          extras = lambda do |value, checks|
            value && checks.per_axis(value).map { |extra| checks.count_or_zero(extra) }
          end
          settings filters: :count, kernel_size: :counts, strides: :counts, padding: %w[valid same]
          keyword_settings output_padding: extras, dilation_rate: :counts, activation: :activation,
                           use_bias: :any, kernel_initializer: :initializer,
                           bias_initializer: :initializer, kernel_regularizer: :regularizer,
                           bias_regularizer: :regularizer, kernel_constraint: :constraint,
                           bias_constraint: :constraint
          fixed groups: 1
        end

        # A size is one Integer, or one for each spatial axis. Strides and dilations cannot both be
        # above 1.
        def initialize(filters, kernel_size, strides: 1, padding: "valid", output_padding: nil,
                       dilation_rate: 1, activation: nil, use_bias: true,
                       kernel_initializer: "glorot_uniform", bias_initializer: "zeros",
                       kernel_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       bias_constraint: nil, **options)
          super(filters:, kernel_size:, strides:, padding:, output_padding:, dilation_rate:,
                activation:, use_bias:, kernel_initializer:, bias_initializer:, kernel_regularizer:,
                bias_regularizer:, kernel_constraint:, bias_constraint:, **options)
          Growth.new(self).check
        end

        # How many channels the result has.
        def filters = State.of(self)[:filters]

        # How many positions are added at the end of each spatial axis, or nil to let the padding
        # decide. Each is below its stride, and picks one of the sizes that a convolution would take
        # to the input's.
        def output_padding = State.of(self)[:output_padding]

        # What gives the kernel its first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # The penalty on the kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The limit on the kernel, or nil.
        def kernel_constraint = State.of(self)[:kernel_constraint]

        # The weight of shape `[*kernel_size, filters, channels]`, once it is built.
        attr_reader :kernel

        # Makes the kernel and the bias.
        def build(input_shape)
          @kernel = Sliding.weight(self, "kernel", [*kernel_size, filters, input_shape.last])
          @bias = Sliding.weight(self, "bias", [filters]) if use_bias
        end

        # Each position adds the filters, weighted by its channels, to a window of the result.
        def call(inputs)
          x = Sliding.input(inputs, @kernel.shape.last)
          batch, *sizes, _channels = Backend.dims(x)
          shape = [batch, *Growth.new(self).of(sizes), filters]
          y = NN.conv_transpose(x, @kernel, shape, strides, padding:, dilations: dilation_rate)
          Sliding.finish(self, Backend.with_dims(y, shape))
        end

        # The spatial sizes of a layer's result.
        class Growth
          def initialize(layer)
            @layer = layer
            @strides = layer.strides
            @extras = layer.output_padding
            @spans = layer.kernel_size.zip(layer.dilation_rate).map { Sliding.span(*_1) }
          end

          def of(sizes)
            sizes.each_with_index.map { |size, axis| ((size - 1) * @strides[axis]) + last(axis) }
          end

          # Refuses settings that do not go together.
          def check
            if @strides.max > 1 && @layer.dilation_rate.max > 1
              refuse(:dilation_rate, "1 where a stride is above 1")
            end
            @extras&.each_with_index do |extra, axis|
              refuse(:output_padding, "below the strides #{@strides}") if extra >= @strides[axis]
              next if last(axis).positive?

              refuse(:output_padding, 'nil or above 0 for an even window with "same" padding')
            end
          end

          private

          # Each position of the input gives a stride of the result. The last one gives this much.
          def last(axis)
            span = @spans[axis]
            same = @layer.padding == "same"
            return (same ? span % 2 : span) + @extras[axis] if @extras

            same ? @strides[axis] : [span, @strides[axis]].max
          end

          def refuse(name, wanted)
            Checks.new(@layer.class, name).refuse(State.of(@layer)[name], wanted)
          end
        end
        private_constant :Growth
      end
      private_constant :TransposedConvolution

      # A Conv1D run backwards, which lengthens `[batch, steps, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::Conv1DTranspose.new(1, 3, 2, kernel_initializer: :ones)
      #   layer.call([[[1], [2]]]) # => [[[1.0], [1.0], [3.0], [2.0], [2.0]]]
      class Conv1DTranspose < TransposedConvolution
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }
      end

      # A Conv2D run backwards, which enlarges `[batch, height, width, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::Conv2DTranspose.new(8, 3, strides: 2, padding: :same)
      #   layer.call(Tf.ones([1, 7, 7, 3])).shape # => [1, 14, 14, 8]
      class Conv2DTranspose < TransposedConvolution
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # A Conv3D run backwards, which enlarges `[batch, depth, height, width, channels]`.
      class Conv3DTranspose < TransposedConvolution
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end
    end
  end
end
