# frozen_string_literal: true

module TensorFlow
  # Cutting a signal into frames, and joining them again.
  module Signal
    class << self
      def frame(signal, frame_length, frame_step, pad_end: false, pad_value: 0, axis: -1)
        signal = ranked(signal, 1.., "signal")
        axis = axis_in(axis, rank_of(signal))
        length, step = frame_sizes(frame_length, frame_step)
        samples = dims(signal)[axis]
        count = pad_end ? -floor_div(-samples, step) : greater_of(floor_div(samples - length, step) + 1, 0)
        if pad_end
          missing = greater_of(((count - 1) * step) + length - samples, 0)
          paddings = Array.new(signal.num_dims) { [0, _1 == axis ? missing : 0] }
          signal = Tf.pad(signal, paddings, constant_values: pad_value)
        end
        Tf.gather(signal, frame_indices(count, length, step), axis:)
      end

      def overlap_and_add(signal, frame_step)
        signal = ranked(signal, 2.., "signal")
        *outer, count, length = dims(signal)
        length, step = frame_sizes(length, frame_step)
        last = signal.num_dims - 1
        frames_first = Tf.transpose(signal, perm: [last - 1, last, *0...outer.size])
        positions = frame_indices(count, length, step)
        sums = Math.unsorted_segment_sum(frames_first, positions, ((count - 1) * step) + length)
        Tf.transpose(sums, perm: [*1..outer.size, 0])
      end

      private

      def frame_sizes(*sizes)
        sizes = sizes.map { |size| ranked(tensor(size, :int32), 0, "frame_length and frame_step") }
        length, step = sizes.map { |size| known(size) || size }
        check(length >= 0, "frame_length must not be negative")
        check(step > 0, "frame_step must be positive")
        [length, step]
      end

      def frame_indices(count, length, step) = Tf.expand_dims(Tf.range(count) * step, 1) + Tf.range(length)
    end
  end
end
