# frozen_string_literal: true

module TensorFlow
  # Python's tf.audio: 16-bit PCM WAV.
  module Audio
    extend Functions::Namespace

    Wav = results(:audio, :sample_rate)
    private_constant :Wav

    functions do
      # Returns floats from -1 to 1, as [samples, channels], and the sample rate.
      def self.decode_wav(contents, desired_channels: -1, desired_samples: -1)
        Wav.new(op(:DecodeWav, contents, desired_channels:, desired_samples:))
      end

      define_ops "audio, sample_rate", encode_wav: :EncodeWav
    end
  end
end
