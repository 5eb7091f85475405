# frozen_string_literal: true

module TensorFlow
  # Python's tf.train, and the optimizer of its version 1.
  module Train
    # The prefix that was last saved in a folder, or nil.
    def self.latest_checkpoint(checkpoint_dir) = Formats::CheckpointList.new(checkpoint_dir).latest
  end
end
