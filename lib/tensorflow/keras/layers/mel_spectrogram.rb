# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Turns `[samples]` or `[batch, samples]` of sound into the energy of mel bands over time.
      #
      # @example
      #   layer = Tf::Keras::Layers::MelSpectrogram.new(32, 16, num_mel_bins: 4)
      #   layer.call(Tf.ones([2, 96])).shape # => [2, 4, 7]
      class MelSpectrogram < Layer
        Declaration.write(self) do
          window = lambda do |value, checks|
            return value.map { |weight| checks.number(weight) } if value.is_a?(Array)

            value && checks.choice(value, %w[hann hamming])
          end
          settings fft_length: :count, sequence_stride: :count, sequence_length: :count, window:,
                   sampling_rate: (1..), num_mel_bins: :count, min_freq: (0..), max_freq: (0..),
                   power_to_db: :flag, top_db: (0..), mag_exp: :number, min_power: (0..),
                   ref_power: :number
          input_rank (1..), "[samples] or [batch, samples]"
        end

        def initialize(fft_length: 2048, sequence_stride: 512, sequence_length: nil, window: "hann",
                       sampling_rate: 16_000, num_mel_bins: 128, min_freq: 20.0, max_freq: nil,
                       power_to_db: true, top_db: 80.0, mag_exp: 2.0, min_power: 1e-10,
                       ref_power: 1.0, **options)
          sequence_length ||= fft_length
          max_freq ||= sampling_rate.div(2) if sampling_rate.is_a?(Numeric)
          super
          MelBands.check(self)
        end

        # How many samples each Fourier transform takes.
        def fft_length = State.of(self)[:fft_length]

        # How many samples lie between the starts of two frames.
        def sequence_stride = State.of(self)[:sequence_stride]

        # The length of the window, which is by default `fft_length`.
        def sequence_length = State.of(self)[:sequence_length]

        # `"hann"`, `"hamming"`, a weight for each sample of the window, or nil for none.
        def window = State.of(self)[:window]

        # Samples per second.
        def sampling_rate = State.of(self)[:sampling_rate]

        # The number of bands in the result.
        def num_mel_bins = State.of(self)[:num_mel_bins]

        # Where the lowest band starts, in hertz.
        def min_freq = State.of(self)[:min_freq]

        # Where the highest band ends, which is by default half of `sampling_rate`.
        def max_freq = State.of(self)[:max_freq]

        # Whether the result is in decibels.
        def power_to_db = State.of(self)[:power_to_db]

        # How many decibels below the loudest value of the whole batch the result is cut off.
        def top_db = State.of(self)[:top_db]

        # The exponent of the magnitudes: 1 for amplitude and 2 for power.
        def mag_exp = State.of(self)[:mag_exp]

        # The least power that is turned into decibels.
        def min_power = State.of(self)[:min_power]

        # The power that counts as 0 decibels.
        def ref_power = State.of(self)[:ref_power]

        # Gives `[bands, frames]`, after the batch if there is one.
        def call(inputs)
          bands = MelBands.energies(self, Backend.floats(inputs))
          Linalg.matrix_transpose(power_to_db ? MelBands.decibels(self, bands) : bands)
        end
      end

      # The maths of MelSpectrogram.
      module MelBands
        class << self
          def check(layer)
            problem = window_problem(layer) || frequency_problem(layer)
            Backend.invalid!("MelSpectrogram: #{problem}") if problem
          end

          # As `[..., frames, bands]`.
          def energies(layer, sound)
            spectra = Signal.stft(centred(sound, layer.fft_length / 2), layer.fft_length,
                                  layer.sequence_stride, fft_length: layer.fft_length,
                                                         window_fn: ->(*, **) { window(layer) })
            Tf.matmul(Math.abs(spectra)**layer.mag_exp, band_weights(layer))
          end

          def decibels(layer, power)
            reference = 10 * ::Math.log10([layer.ref_power.abs, layer.min_power].max)
            levels = Math.log(Math.maximum(power, layer.min_power)) * (10 / ::Math.log(10))
            Math.maximum(levels, Math.reduce_max(levels) - layer.top_db) - reference
          end

          private

          def window_problem(layer)
            length = layer.sequence_length
            return "sequence_length must be at most fft_length" if length > layer.fft_length

            weights = layer.window
            "window must have #{length} weights" if weights.is_a?(Array) && weights.size != length
          end

          def frequency_problem(layer)
            return "min_freq must be below max_freq" if layer.min_freq >= layer.max_freq

            highest = layer.sampling_rate / 2.0
            "max_freq must be at most half of sampling_rate" if layer.max_freq > highest
          end

          # Mirrors both ends, so that the first frame is centred on the first sample.
          def centred(sound, margin)
            *batch, samples = sound.shape
            if samples && samples <= margin
              Backend.invalid!("the input needs more than #{margin} samples, which is half of " \
                               "fft_length, got #{samples}")
            end

            Tf.pad(sound, [*batch.map { [0, 0] }, [margin, margin]], mode: "REFLECT")
          end

          def window(layer)
            return Tf.ones([layer.fft_length], dtype: :float) unless layer.window

            weights = case layer.window
                      when "hann" then Signal.hann_window(layer.sequence_length)
                      when "hamming" then Signal.hamming_window(layer.sequence_length)
                      else Backend.floats(layer.window)
                      end
            spare = layer.fft_length - layer.sequence_length
            Tf.pad(weights, [[spare / 2, spare - (spare / 2)]])
          end

          def band_weights(layer)
            Signal.linear_to_mel_weight_matrix(
              num_mel_bins: layer.num_mel_bins, num_spectrogram_bins: (layer.fft_length / 2) + 1,
              sample_rate: layer.sampling_rate, lower_edge_hertz: layer.min_freq,
              upper_edge_hertz: layer.max_freq
            )
          end
        end
      end
      private_constant :MelBands
    end
  end
end
