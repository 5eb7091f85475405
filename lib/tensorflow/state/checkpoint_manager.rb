# frozen_string_literal: true

require_relative "checkpoint"

module TensorFlow
  module Train
    # Saves numbered checkpoints in a folder, and deletes all but the newest few.
    class CheckpointManager
      def initialize(checkpoint, directory, max_to_keep: 5, checkpoint_name: "ckpt")
        unless max_to_keep.nil? || (max_to_keep.is_a?(Integer) && max_to_keep.positive?)
          raise InvalidArgumentError, "max_to_keep: must be nil or at least 1, got #{max_to_keep.inspect}"
        end

        @checkpoint = checkpoint
        @prefix = File.join(File.expand_path(directory), checkpoint_name)
        @max_to_keep = max_to_keep
      end

      # Their prefixes, oldest first.
      def checkpoints = Checkpoint.saved_in(File.dirname(@prefix))
      def latest_checkpoint = checkpoints.last

      def save
        @checkpoint.save(@prefix).tap do
          own = checkpoints.select { |prefix| prefix.start_with?("#{@prefix}-") }
          own[...-@max_to_keep].each { |prefix| Bundle.new(prefix).delete } if @max_to_keep
          Checkpoint.list(checkpoints)
        end
      end
    end
  end
end
