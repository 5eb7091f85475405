# frozen_string_literal: true

module TensorFlow
  # Spectrograms and the mel scale.
  module Signal
    class << self
      # The short-time Fourier transform of real signals: `[..., samples]` gives a complex
      # `[..., frames, fft_length / 2 + 1]`.
      #
      # - `frame_length`, `frame_step` and `pad_end:` cut the signal, as in `frame`.
      # - `fft_length:` is one Integer. By default it is the least power of two that holds a frame.
      # - `window_fn:` is called with the frame length and `dtype:`, and each frame is multiplied by
      #   its result. With nil, the frames stay as they are.
      #
      # @example
      #   audio = Tf.zeros([16_000], dtype: :float)
      #   Tf::Signal.stft(audio, 400, 160).shape # => [98, 257]
      def stft(signals, frame_length, frame_step, fft_length: nil, window_fn: method(:hann_window),
               pad_end: false)
        frames = frame(inexact(signals), frame_length, frame_step, pad_end:)
        frames = windowed(frames, window_fn, frame_length)
        rfft(frames, fft_length: [fft_length || power_of_two_from(frame_length)])
      end

      # Real signals from what `stft` gave for the same `frame_length`, `frame_step` and
      # `fft_length:`.
      #
      # It multiplies each frame by `window_fn:` again, and adds up the frames. So the original
      # comes back only where the products of the two windows add up to 1, as those of
      # `vorbis_window` do at a step of half a frame. The default windows do not.
      #
      # @example
      #   window_fn = Tf::Signal.method(:vorbis_window)
      #   spectra = Tf::Signal.stft([1, 2, 3, 4, 5, 6], 4, 2, window_fn:)
      #   Tf::Signal.inverse_stft(spectra, 4, 2, window_fn:)[2..3] # => [3.0, 4.0]
      def inverse_stft(stfts, frame_length, frame_step, fft_length: nil,
                       window_fn: method(:hann_window))
        frames = irfft(stfts, fft_length: [fft_length || power_of_two_from(frame_length)])
        frames = windowed(resized(frames, frame_length), window_fn, frame_length)
        overlap_and_add(frames, frame_step)
      end

      # The mel-frequency cepstral coefficients of log mel spectrograms, `[..., mel_bins]`, in the
      # same shape. That is their `dct`, divided by `sqrt(2 * mel_bins)`. Speech models often keep
      # only the first 13.
      #
      # @example
      #   Tf::Signal.mfccs_from_log_mel_spectrograms([1.0, 1.0]) # => [2.0, 0.0]
      def mfccs_from_log_mel_spectrograms(log_mel_spectrograms)
        coefficients = dct(log_mel_spectrograms)
        coefficients * Math.rsqrt(last_size(coefficients) * 2)
      end

      # A matrix of `[num_spectrogram_bins, num_mel_bins]`. A spectrogram times this matrix is on
      # the mel scale, `1127 * log(1 + hertz / 700)`.
      #
      # Each column is a triangle of height up to 1, and the triangles are evenly spaced in mels
      # between the two edges. `sample_rate:` is in hertz too, and the upper edge may be half of it
      # at most. `num_spectrogram_bins:` is the size of the last axis that `stft` gives.
      #
      # @example
      #   magnitudes = Tf.abs(Tf::Signal.stft(Tf.ones([8000], dtype: :float), 256, 128))
      #   weights = Tf::Signal.linear_to_mel_weight_matrix(num_mel_bins: 40)
      #   magnitudes.matmul(weights).shape # => [61, 40]
      def linear_to_mel_weight_matrix(num_mel_bins: 20, num_spectrogram_bins: 129,
                                      sample_rate: 8000, lower_edge_hertz: 125.0,
                                      upper_edge_hertz: 3800.0, dtype: :float)
        frequencies = [sample_rate, lower_edge_hertz, upper_edge_hertz]
        rate, low, high = frequencies.map { |hertz| as_dtype(hertz, Native.dtype(dtype)) }
        edges_rise = (low >= 0) & (low < high) & (high <= rate / 2)
        check(edges_rise & (tensor(num_mel_bins) > 0),
              "the edges must rise from 0 to at most half the sample rate, " \
              "with at least one mel bin")
        # The bin at 0 Hz is left out here, and gets a row of zeros at the end.
        bins = mel(Tf.linspace(0, rate / 2, num_spectrogram_bins)[1..])
        corners = Tf.linspace(mel(low), mel(high), num_mel_bins + 2)
        Tf.pad(triangles(Tf.expand_dims(bins, 1), corners), [[1, 0], [0, 0]])
      end

      private

      def mel(hertz) = Math.log(1 + (hertz / 700)) * 1127

      # Each three corners in a row make a triangle. Gives the height of each triangle at each bin.
      def triangles(bins, corners)
        left = corners[...-2]
        centre = corners[1...-1]
        right = corners[2..]
        rising = (bins - left) / (centre - left)
        falling = (right - bins) / (right - centre)
        NN.relu(Math.minimum(rising, falling))
      end

      def windowed(frames, window_fn, length)
        return frames if window_fn.nil?

        unless window_fn.respond_to?(:call)
          invalid!("window_fn must be callable or nil, got #{brief(window_fn)}")
        end
        frames * window_fn.call(length, dtype: frames.dtype)
      end

      # The least power of two that is not below the length.
      def power_of_two_from(length)
        constant = known(length)
        return 1 << (constant - 1).bit_length if constant.is_a?(Integer)

        # Half a sample less keeps rounding from pushing a power of two up to the next.
        exponent = Math.log(cast_to(length, :double) - 0.5) / ::Math.log(2)
        2**cast_to(Math.ceil(exponent), :int32)
      end
    end
  end
end
