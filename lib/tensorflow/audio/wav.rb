# frozen_string_literal: true

module TensorFlow
  # WAV files.
  module Audio
    Wav = results(:audio, :sample_rate)
    private_constant :Wav

    class << self
      # The sound in the bytes of a WAV file: an Array of two tensors, with the readers `audio` and
      # `sample_rate`. The audio is floats from -1 to 1, as `[samples, channels]`, and the rate is
      # in hertz.
      #
      # `desired_samples:` cuts the sound or pads it with silence. `desired_channels:` drops the
      # last channels or repeats the last one. With -1, each stays as it is in the file.
      #
      # @example
      #   wav = Tf::Audio.encode_wav([[0.5], [-0.25]], 16_000)
      #   Tf::Audio.decode_wav(wav) # => [[[0.5], [-0.25]], 16_000]
      #   Tf::Audio.decode_wav(wav, desired_channels: 2, desired_samples: 3).audio
      #   # => [[0.5, 0.5], [-0.25, -0.25], [0.0, 0.0]]
      def decode_wav(contents, desired_channels: -1, desired_samples: -1)
        Wav.new(op(:DecodeWav, contents, desired_channels:, desired_samples:))
      end

      # The bytes of a WAV file, as a scalar string tensor. `audio` is floats, as
      # `[samples, channels]`, and is clipped to the range from -1 to 1. `sample_rate` is in hertz.
      #
      # @example
      #   wav = Tf::Audio.encode_wav([[0.5], [-3.0]], 16_000)
      #   Tf::Audio.decode_wav(wav).audio # => [[0.5], [-1.0]]
      def encode_wav(audio, sample_rate) = op(:EncodeWav, audio, sample_rate)
    end
  end
end
