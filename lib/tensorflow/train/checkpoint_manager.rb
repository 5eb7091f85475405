# frozen_string_literal: true

require_relative "checkpoint"

module TensorFlow
  module Train
    # Saves numbered checkpoints in a folder, and deletes all but the newest few.
    #
    # @example
    #   checkpoint = Tf::Train::Checkpoint.new(step: Tf::Variable.new(0))
    #   manager = Tf::Train::CheckpointManager.new(checkpoint, "runs", max_to_keep: 2)
    #   3.times { manager.save }
    #   manager.checkpoints.map { File.basename(_1) } # => ["ckpt-2", "ckpt-3"]
    class CheckpointManager
      # `max_to_keep: nil` keeps all. The files are named after `checkpoint_name:`, so that several
      # managers can share a folder.
      def initialize(checkpoint, directory, max_to_keep: 5, checkpoint_name: "ckpt")
        unless max_to_keep.nil? || (max_to_keep.is_a?(Integer) && max_to_keep.positive?)
          raise InvalidArgumentError,
                "max_to_keep: must be nil or at least 1, got #{max_to_keep.inspect}"
        end

        @checkpoint = checkpoint
        @prefix = File.join(Files::Paths.full(directory), Files::Paths.text(checkpoint_name.to_s))
        @stem = Files::Paths.full("#{@prefix}-")
        @list = Formats::CheckpointList.new(File.dirname(@stem))
        @named = checkpoint_name.to_s != "ckpt"
        @max_to_keep = max_to_keep
      end

      # The prefixes of its own checkpoints, oldest first.
      def checkpoints = @list.prefixes { |prefix| own?(prefix) }

      # The prefix of its latest checkpoint, or nil. A manager that was given no name, and has saved
      # nothing, resumes from whatever the folder holds.
      def latest_checkpoint
        own = @list.latest { |prefix| own?(prefix) }
        own || (@list.latest unless @named)
      end

      # Saves the next checkpoint, deletes the surplus ones, and returns the new prefix.
      def save
        prefix = @checkpoint.save(@prefix)
        @list.keep_newest(@max_to_keep) { |other| own?(other) } if @max_to_keep
        prefix
      end

      private

      def own?(prefix)
        return false unless prefix.b.start_with?(@stem.b)

        prefix.b.byteslice(@stem.bytesize..).match?(/\A\d+\z/n)
      end
    end
  end
end
