# frozen_string_literal: true

module TensorFlow
  # Spectrograms, cosine transforms and the mel scale.
  module Signal
    class << self
      # `window_fn:` is called with the length and `dtype:`, and may be nil.
      def stft(signals, frame_length, frame_step, fft_length: nil, window_fn: method(:hann_window), pad_end: false)
        frames = frame(inexact(signals), frame_length, frame_step, pad_end:)
        rfft(windowed(frames, window_fn, frame_length), fft_length: [fft_length || power_of_two_from(frame_length)])
      end

      def inverse_stft(stfts, frame_length, frame_step, fft_length: nil, window_fn: method(:hann_window))
        frames = irfft(stfts, fft_length: [fft_length || power_of_two_from(frame_length)])
        overlap_and_add(windowed(resized(frames, frame_length), window_fn, frame_length), frame_step)
      end

      def dct(input, type: 2, n: nil, axis: -1, norm: nil)
        x = ranked(inexact(input), 1.., "input")
        invalid!("type must be from 1 to 4, got #{brief(type)}") unless (1..4).to_a.include?(type)
        invalid!("n must be positive, got #{n}") if n && known_integer(n, "n") < 1
        orthonormal = !norm.nil? && option(norm, "norm", "ortho")
        invalid!("a type 1 transform has no orthonormal form") if type == 1 && orthonormal
        along_last_axis(x, axis) { |rows| send(:"dct#{type}", n ? resized(rows, n) : rows, orthonormal) }
      end

      # As in SciPy, the inverse only up to a factor unless `norm: :ortho` is given.
      def idct(input, type: 2, n: nil, axis: -1, norm: nil)
        dct(input, type: {2 => 3, 3 => 2}.fetch(type, type), n:, axis:, norm:)
      end

      def mfccs_from_log_mel_spectrograms(log_mel_spectrograms)
        result = dct(log_mel_spectrograms)
        result * Math.rsqrt(last_size(result) * 2)
      end

      def linear_to_mel_weight_matrix(num_mel_bins: 20, num_spectrogram_bins: 129, sample_rate: 8000,
                                      lower_edge_hertz: 125.0, upper_edge_hertz: 3800.0, dtype: :float)
        rate, low, high = [sample_rate, lower_edge_hertz, upper_edge_hertz].map { as_dtype(_1, Native.dtype(dtype)) }
        check((low >= 0) & (low < high) & (high <= rate / 2) & (tensor(num_mel_bins) > 0),
              "the edges must rise from 0 to at most half the sample rate, with at least one mel bin")
        bins = Tf.expand_dims(mel(Tf.linspace(0, rate / 2, num_spectrogram_bins)[1..]), 1)
        edges = Tf.linspace(mel(low), mel(high), num_mel_bins + 2)
        left, centre, right = [...-2, 1...-1, 2..].map { |part| edges[part] }
        triangles = NN.relu(Math.minimum((bins - left) / (centre - left), (right - bins) / (right - centre)))
        Tf.pad(triangles, [[1, 0], [0, 0]])
      end

      private

      def mel(hertz) = Math.log(1 + (hertz / 700)) * 1127

      def windowed(frames, window_fn, length)
        return frames if window_fn.nil?

        invalid!("window_fn must be callable or nil, got #{brief(window_fn)}") unless window_fn.respond_to?(:call)
        frames * window_fn.call(length, dtype: frames.dtype)
      end

      def power_of_two_from(length)
        constant = known(length)
        return 1 << (constant - 1).bit_length if constant.is_a?(Integer)

        2**cast_to(Math.ceil(Math.log(cast_to(length, :double) - 0.5) / ::Math.log(2)), :int32)
      end

      def resized(x, length) = padded_to(x, [length])[:ellipsis, ...length]
      def last_size(x) = cast_to(dims(x).last, x.dtype)
      def positions(x) = cast_to(Tf.range(dims(x).last), x.dtype)
      def rotation(angles) = Tf.complex(Math.cos(angles), Math.sin(angles))

      # Each type is a Fourier transform of the signal, mirrored or padded.
      def dct1(x, _) = Math.real(rfft(Tf.concat([x, Tf.reverse(x[:ellipsis, 1...-1], [-1])], -1)))

      def dct2(x, orthonormal)
        size = dims(x).last
        spectrum = rfft(x, fft_length: [size * 2])[:ellipsis, ...size]
        result = Math.real(spectrum * rotation(positions(x) * (-::Math::PI / 2) / last_size(x))) * 2
        orthonormal ? result * Math.rsqrt(Tf.where(positions(x).eq(0), last_size(x) * 4, last_size(x) * 2)) : result
      end

      def dct3(x, orthonormal)
        size = dims(x).last
        x *= Math.rsqrt(Tf.where(positions(x).eq(0), last_size(x), last_size(x) * 2)) if orthonormal
        turned = Tf.complex(x, 0) * rotation(positions(x) * (::Math::PI / 2) / last_size(x))
        irfft(turned, fft_length: [size * 2])[:ellipsis, ...size] * (last_size(x) * 2)
      end

      def dct4(x, orthonormal)
        result = dct2(padded_to(x, [dims(x).last * 2]), false)[:ellipsis, (1..).step(2)]
        orthonormal ? result * Math.rsqrt(last_size(x) * 2) : result
      end
    end
  end
end
