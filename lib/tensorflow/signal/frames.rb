# frozen_string_literal: true

module TensorFlow
  # Cutting a signal into frames, and joining them again.
  module Signal
    class << self
      # Cuts a signal into frames of `frame_length` samples, one every `frame_step` samples. The
      # axis of the samples, `axis:`, becomes two: `[frames, frame_length]`.
      #
      # A frame that would run past the end is dropped. With `pad_end:`, it is filled up with
      # `pad_value:` instead.
      #
      # @example
      #   Tf::Signal.frame([1, 2, 3, 4, 5], 3, 2) # => [[1, 2, 3], [3, 4, 5]]
      #   Tf::Signal.frame([1, 2, 3], 2, 2, pad_end: true) # => [[1, 2], [3, 0]]
      def frame(signal, frame_length, frame_step, pad_end: false, pad_value: 0, axis: -1)
        signal = ranked(signal, 1.., "signal")
        axis = axis_in(axis, rank_of(signal))
        length, step = frame_sizes(frame_length, frame_step)
        samples = dims(signal)[axis]
        count = frame_count(samples, length, step, pad_end)
        if pad_end
          missing = greater_of(samples_covered(count, length, step) - samples, 0)
          paddings = Array.new(signal.num_dims) { |index| [0, index == axis ? missing : 0] }
          signal = Tf.pad(signal, paddings, constant_values: pad_value)
        end
        Tf.gather(signal, frame_indices(count, length, step), axis:)
      end

      # Joins frames into one signal, each `frame_step` samples after the one before, and adds them
      # where they overlap. `[..., frames, length]` gives
      # `[..., (frames - 1) * frame_step + length]`.
      #
      # @example
      #   Tf::Signal.overlap_and_add([[1, 2, 3], [10, 20, 30]], 2) # => [1, 2, 13, 20, 30]
      def overlap_and_add(signal, frame_step)
        signal = ranked(signal, 2.., "signal")
        *batch, count, length = dims(signal)
        length, step = frame_sizes(length, frame_step)
        # A segment sum works on the leading axes, so the batch goes last and comes back afterwards.
        *batch_axes, frame_axis, sample_axis = *0...signal.num_dims
        frames_first = Tf.transpose(signal, perm: [frame_axis, sample_axis, *batch_axes])
        positions = frame_indices(count, length, step)
        samples = samples_covered(count, length, step)
        sums = Math.unsorted_segment_sum(frames_first, positions, samples)
        Tf.transpose(sums, perm: [*1..batch.size, 0])
      end

      private

      # The length and the step, checked. Each is an Integer where its value is known.
      def frame_sizes(*sizes)
        sizes = sizes.map { |size| ranked(tensor(size, :int32), 0, "frame_length and frame_step") }
        length, step = sizes.map { |size| known(size) || size }
        check(length >= 0, "frame_length must not be negative")
        check(step > 0, "frame_step must be positive")
        [length, step]
      end

      def frame_count(samples, length, step, pad_end)
        # The two signs make the division round up.
        return -floor_div(-samples, step) if pad_end

        greater_of(floor_div(samples - length, step) + 1, 0)
      end

      def samples_covered(count, length, step) = ((count - 1) * step) + length

      # For each frame, the positions of its samples in the signal.
      def frame_indices(count, length, step)
        starts = Tf.range(count) * step
        Tf.expand_dims(starts, 1) + Tf.range(length)
      end
    end
  end
end
