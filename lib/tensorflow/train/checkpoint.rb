# frozen_string_literal: true

require_relative "../module"
require_relative "checkpoint_state"

module TensorFlow
  module Train
    # Saves and restores variables, modules, models and optimizers by name, in TensorFlow's own
    # format.
    #
    # @example
    #   step = Tf::Variable.new(7)
    #   checkpoint = Tf::Train::Checkpoint.new(step:)
    #   prefix = checkpoint.save("runs/first")
    #   step.assign(0)
    #   checkpoint.restore(prefix)
    #   step.value # => 7
    class Checkpoint < Module
      Tracking::State.recoveries[self] = CheckpointState.method(:recover_dump)

      # Takes variables, modules, and Arrays, Hashes and Structs of them, under the names that they
      # are saved by.
      def initialize(**objects)
        stray, = objects.reject { |_, object| Tracking::Tree.node?(object) }.keys
        if stray
          raise InvalidArgumentError,
                "#{stray}: must be a Variable, a Module, or an Array, Hash or Struct of them"
        end

        counter = Variable.new(0, dtype: :int64, name: "save_counter", trainable: false)
        CheckpointState.new(objects, counter).attach_to(self)
        super()
      end

      # How many times `save` has run, as a variable that is saved too.
      def save_counter = CheckpointState.of(self).counter

      # Writes PREFIX-1, then PREFIX-2 and so on, makes that the folder's latest checkpoint, and
      # returns its prefix.
      def save(file_prefix) = CheckpointState.of(self).save(file_prefix)

      # Writes under exactly this prefix, and returns it.
      def write(file_prefix) = CheckpointState.of(self).write(file_prefix)

      # Takes a prefix, or a folder for its latest checkpoint; nil restores nothing. Layers and
      # optimizers that are not built yet get their values when they are. With `partial:`, the
      # checkpoint may hold more than is restored.
      def restore(save_path, partial: false)
        CheckpointState.of(self).restore(save_path, partial) unless save_path.nil?
        self
      end

      # Another name for `restore`.
      alias read restore
    end
  end
end
