# frozen_string_literal: true

require_relative "../formats/checkpoint_list"
require_relative "../formats/restoration"

module TensorFlow
  module Train
    # What a Checkpoint holds, and how it is written and read.
    class CheckpointState < Tracking::State
      # Version 1 of the gem kept both in instance variables, which its Marshal data still has.
      def self.recover_dump(checkpoint)
        parts = %i[@objects @save_counter].map { |name| checkpoint.instance_variable_get(name) }
        new(*parts).attach_to(checkpoint)
      end

      attr_reader :counter

      def initialize(objects, counter)
        super()
        @objects = objects
        @counter = counter
      end

      def children = {**@objects, save_counter: @counter}

      def save(file_prefix)
        stem = Files::Paths.full("#{File.path(file_prefix)}-")
        Formats::ObjectGraph.prepare(owner)
        unfinished = tensors = nil
        Concurrency::Exclusive.run do
          unfinished = count_to(saves + 1)
          tensors = Formats::ObjectGraph.tensors(owner)
        end
        bundle = Formats::Bundle.new("#{stem}#{unfinished}")
        bundle.write(tensors) do
          list(stem, unfinished)
          unfinished = nil
        end
        bundle.prefix
      ensure
        give_back(unfinished) if unfinished
      end

      def write(file_prefix)
        bundle = Formats::Bundle.new(file_prefix)
        Formats::ObjectGraph.prepare(owner)
        bundle.write(Concurrency::Exclusive.run { Formats::ObjectGraph.tensors(owner) })
        bundle.prefix
      end

      def restore(save_path, partial)
        contents = with_bundle(Files::Paths.full(save_path)) do |bundle|
          Formats::Restoration.read(bundle, owner, partial)
        end
        Concurrency::Exclusive.run { Formats::Restoration.new(contents, partial).apply(owner) }
      end

      private

      def saves = Dispatch::Scope.eagerly { @counter.to_i }
      def count_to(number) = Dispatch::Scope.eagerly { @counter.assign(number).to_i }

      # A save that failed does not count.
      def give_back(number)
        Concurrency::Exclusive.run { count_to(number - 1) if saves == number }
      end

      # Another thread, or a `trap` handler, may have begun a later save and finished it first.
      def list(stem, number)
        later = (number + 1..saves).map { |other| "#{stem}#{other}" }
        Formats::CheckpointList.new(File.dirname(stem)).add("#{stem}#{number}", later)
      end

      # Under the folder's lock, no manager deletes the latest between its being found and read.
      def with_bundle(path)
        bundle = Formats::Bundle.new(path.b.delete_suffix(Formats::Bundle::INDEX))
        return yield bundle if bundle.exist? || !File.directory?(path)

        Files::FolderLock.reading(path) do
          yield Formats::Bundle.new(Train.latest_checkpoint(path) || path)
        end
      end
    end
    private_constant :CheckpointState
  end
end
