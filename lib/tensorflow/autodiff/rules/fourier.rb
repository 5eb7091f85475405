# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Fourier transforms.
    module Rules
      helpers do
        private

        # Crops or zero-pads the last axes to these sizes.
        def resized(x, sizes)
          outer = rank_of(x) - sizes.size
          kept = dims(x).last(sizes.size).zip(sizes).map { |size, wanted| lesser_of(size, wanted) }
          cropped = Tf.slice(x, [0] * rank_of(x), ([-1] * outer) + kept)
          paddings = sizes.zip(kept).map { |wanted, size| [0, wanted - size] }
          Tf.pad(cropped, ([[0, 0]] * outer) + paddings)
        end

        def resized_like(gradient, x, axes) = reshape_like(resized(gradient, dims(x).last(axes)), x)
        def transform_size(x, axes) = cast_to(product(dims(x).last(axes)), x.dtype)
      end

      {1 => "", 2 => "2D", 3 => "3D"}.each do |axes, suffix|
        rule(:"FFT#{suffix}") { |g| op(:"IFFT#{suffix}", g) * transform_size(g, axes) }
        rule(:"IFFT#{suffix}") { |g| op(:"FFT#{suffix}", g) / transform_size(g, axes) }

        # The real transform is the complex one with half its result dropped.
        rule(:"RFFT#{suffix}") do |g, x, lengths|
          whole = resized(g, Tf.unstack(lengths, num: axes))
          signal = Math.real(op(:"IFFT#{suffix}", whole) * transform_size(whole, axes))
          resized_like(signal, x, axes)
        end

        # Each bin counts twice, for itself and its mirror image. The first has no image, and
        # neither has the one at half the length.
        rule(:"IRFFT#{suffix}") do |g, x, lengths|
          spectrum = op(:"RFFT#{suffix}", g, lengths, Tcomplex: x.dtype)
          bins = Tf.range(dims(spectrum).last)
          counts = cast_to(Tf.where(bins.eq(0) | (bins * 2).eq(lengths[-1]), 1, 2), x.dtype)
          resized_like(spectrum * counts / cast_to(Tf.reduce_prod(lengths), x.dtype), x, axes)
        end
      end
    end
  end
end
