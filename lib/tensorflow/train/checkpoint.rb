# frozen_string_literal: true

require_relative "../formats/checkpoint_list"
require_relative "../module"
require_relative "../formats/restoration"

module TensorFlow
  module Train
    # Saves and restores variables, modules, models and optimizers by name, in TensorFlow's own format.
    #
    #   checkpoint = Tf::Train::Checkpoint.new(model:, optimizer:)
    #   checkpoint.restore(checkpoint.save("checkpoints/run"))
    class Checkpoint < Module
      # How many times `save` has run, as a variable that is saved too.
      attr_reader :save_counter

      def initialize(**objects)
        super()
        stray, = objects.reject { |_, object| Tracking::Tree.branch?(object) }.keys
        raise InvalidArgumentError, "#{stray}: must be a Variable, a Module, or an Array or Hash of them" if stray

        @objects = objects
        @save_counter = Variable.new(0, dtype: :int64, name: "save_counter", trainable: false)
      end

      # Writes PREFIX-1, then PREFIX-2 and so on, makes that the folder's latest checkpoint, and returns its prefix.
      def save(file_prefix)
        stem = Files::Paths.full("#{File.path(file_prefix)}-")
        Formats::ObjectGraph.prepare(self)
        number = tensors = nil
        Concurrency::Exclusive.run do
          number = count_to(saves + 1)
          tensors = Formats::ObjectGraph.tensors(self)
        end
        bundle = Formats::Bundle.new("#{stem}#{number}")
        bundle.write(tensors) do
          list(stem, number)
          number = nil
        end
        bundle.prefix
      ensure
        # A save that failed does not count.
        Concurrency::Exclusive.run { count_to(number - 1) if saves == number } if number
      end

      # Writes under exactly this prefix, and returns it.
      def write(file_prefix)
        bundle = Formats::Bundle.new(file_prefix)
        Formats::ObjectGraph.prepare(self)
        bundle.write(Concurrency::Exclusive.run { Formats::ObjectGraph.tensors(self) })
        bundle.prefix
      end

      # Takes a prefix, or a folder for its latest checkpoint; nil restores nothing. Layers and optimizers that are
      # not built yet get their values when they are. With `partial:`, the checkpoint may hold more than is restored.
      def restore(save_path, partial: false)
        return self if save_path.nil?

        contents = with_bundle(Files::Paths.full(save_path)) { |bundle| Formats::Restoration.read(bundle, self, partial) }
        Concurrency::Exclusive.run { Formats::Restoration.new(contents, partial).apply(self) }
        self
      end
      alias read restore

      private

      def tracked = {**@objects, save_counter: @save_counter}
      def saves = Dispatch::Scope.eagerly { @save_counter.to_i }
      def count_to(number) = Dispatch::Scope.eagerly { @save_counter.assign(number).to_i }

      # Another thread, or a `trap` handler, may have begun a later save and finished it first.
      def list(stem, number)
        later = (number + 1..saves).map { |other| "#{stem}#{other}" }
        Formats::CheckpointList.new(File.dirname(stem)).add("#{stem}#{number}", later)
      end

      # Under the folder's lock, no manager deletes the latest between its being found and read.
      def with_bundle(path)
        bundle = Formats::Bundle.new(path.b.delete_suffix(Formats::Bundle::INDEX))
        return yield bundle if bundle.exist? || !File.directory?(path)

        Files::FolderLock.reading(path) { yield Formats::Bundle.new(Train.latest_checkpoint(path) || path) }
      end
    end
  end
end
