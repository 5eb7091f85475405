# frozen_string_literal: true

module TensorFlow
  # Activations, losses, convolutions and pools, as in Python's `tf.nn`. They hold no weights;
  # the layers of `Tf::Keras` do.
  #
  # Convolutions and pools share these parameters:
  #
  # - `strides` is how far the window moves, and `dilations` how far apart the positions are that
  #   it reads. Each is one Integer for all spatial axes, or an Array with one for each. The Array
  #   may also cover every axis of the input, with 1 for the batch and the channels.
  # - `padding` is `:valid`, for windows that lie wholly inside the input, or `:same`, which pads
  #   so that each size becomes `size / stride`, rounded up. Most also take a `[before, after]`
  #   pair for every axis of the input, with `[0, 0]` for the batch and the channels.
  # - `data_format` says where the channels are: last with nil, `:nwc`, `:nhwc` or `:ndhwc`, and
  #   before the spatial axes with `:ncw`, `:nchw` or `:ncdhw`. Both work on the CPU.
  #
  # @example
  #   images = Tf.ones([8, 3, 28, 28], dtype: :float)
  #   Tf::NN.max_pool(images, 3, [2, 1], :same, data_format: :nchw).shape # => [8, 3, 14, 28]
  module NN
    extend Functions::Namespace

    functions do
      require_relative "nn/activations"
      require_relative "nn/dropout"
      require_relative "nn/losses"
      require_relative "nn/normalization"
      require_relative "nn/windows"
      require_relative "nn/layout"
      require_relative "nn/convolutions"
      require_relative "nn/morphology"
      require_relative "nn/transposed_convolutions"
      require_relative "nn/pooling"
      require_relative "nn/embedding"
      require_relative "nn/aliases"
    end
  end
end
