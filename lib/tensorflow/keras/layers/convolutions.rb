# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What Conv1D and Conv2D share. Neither suits XLA, which gains nothing on convolutions.
      class Convolution < Layer
        Declaration.write(self) do
          settings filters: :count, kernel_size: :sizes, strides: :sizes, padding: %w[valid same]
          keyword_settings dilation_rate: :sizes, groups: :count, activation: :activation,
                           use_bias: :any, kernel_initializer: :initializer,
                           bias_initializer: :initializer, kernel_regularizer: :regularizer,
                           bias_regularizer: :regularizer
          fixed data_format: "channels_last", kernel_constraint: nil, bias_constraint: nil
        end

        # A size is one Integer, or one for each spatial axis.
        def initialize(filters, kernel_size, strides: 1, padding: "valid", dilation_rate: 1,
                       groups: 1, activation: nil, use_bias: true,
                       kernel_initializer: "glorot_uniform", bias_initializer: "zeros",
                       kernel_regularizer: nil, bias_regularizer: nil, **options)
          super(filters:, kernel_size:, strides:, padding:, dilation_rate:, groups:, activation:,
                use_bias:, kernel_initializer:, bias_initializer:, kernel_regularizer:,
                bias_regularizer:, **options)
        end

        # How many channels the result has.
        def filters = State.of(self)[:filters]

        # The window's size along each spatial axis.
        def kernel_size = State.of(self)[:kernel_size]

        # How far the window moves along each spatial axis.
        def strides = State.of(self)[:strides]

        # `"valid"` for none, or `"same"` to keep the input's size at stride 1. Conv1D also has
        # `"causal"`, with which no step sees a later one.
        def padding = State.of(self)[:padding]

        # The distance between the window's taps along each spatial axis.
        def dilation_rate = State.of(self)[:dilation_rate]

        # Into how many groups the channels are split, each with filters of its own.
        def groups = State.of(self)[:groups]

        # The function that it applies to its result: a name or a callable.
        def activation = State.of(self)[:activation]

        # Whether it adds a bias.
        def use_bias = State.of(self)[:use_bias]

        # What gives the kernel its first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # What gives the bias its first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on the kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The penalty on the bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The weight of shape `[*kernel_size, channels / groups, filters]`, once it is built.
        attr_reader :kernel

        # The weight of shape `[filters]`, once it is built, or nil.
        attr_reader :bias

        # Makes the kernel and the bias.
        def build(input_shape)
          channels = input_shape.last
          unless [channels, filters].compact.all? { |size| (size % groups).zero? }
            Backend.invalid!("groups must divide the channels and the filters")
          end

          shape = [*kernel_size, channels && (channels / groups), filters]
          @kernel = add_weight(name: "kernel", shape:,
                               initializer: kernel_initializer, regularizer: kernel_regularizer)
          return unless use_bias

          @bias = add_weight(name: "bias", shape: [filters],
                             initializer: bias_initializer, regularizer: bias_regularizer)
        end

        # Slides the filters over the input.
        def call(inputs)
          x = Backend.floats(inputs)
          x = Sliding.pad_causally(x, kernel_size.first, dilation_rate.first) if padding == "causal"
          y = Sliding.in_groups(x, @kernel, groups) do |part, weights|
            NN.convolution(part, weights, strides:, dilations: dilation_rate,
                                          padding: padding == "same" ? :same : :valid)
          end
          y = NN.bias_add(y, @bias) if use_bias
          Backend.activate(y, activation)
        end

        # The steps of a convolution that its op does not take.
        module Sliding
          # With these zeros in front, each window ends at its own step.
          def self.pad_causally(sequences, size, dilation)
            Tf.pad(sequences, [[0, 0], [dilation * (size - 1), 0], [0, 0]])
          end

          # Yields each group's channels and filters. The op's own groups have no gradient on the
          # CPU.
          def self.in_groups(x, kernel, groups, &)
            return yield x, kernel if groups == 1

            parts, kernels = [x, kernel].map { |whole| Tf.split(whole, groups, axis: -1) }
            Tf.concat(parts.zip(kernels).map(&), -1)
          end
        end
        private_constant :Sliding
      end
      private_constant :Convolution

      # A convolution over `[batch, steps, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::Conv1D.new(1, 2, padding: :causal, kernel_initializer: :ones)
      #   layer.call([[[1], [2], [3]]]) # => [[[1.0], [3.0], [5.0]]]
      class Conv1D < Convolution
        Declaration.write(self) do
          settings padding: %w[valid same causal]
          input_rank 3, "[batch, steps, channels]"
        end
      end

      # A convolution over `[batch, height, width, channels]`.
      #
      # @example
      #   Tf::Keras::Layers::Conv2D.new(8, 3).call(Tf.ones([1, 5, 5, 3])).shape # => [1, 3, 3, 8]
      class Conv2D < Convolution
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end
    end
  end
end
