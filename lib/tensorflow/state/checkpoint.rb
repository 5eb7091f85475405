# frozen_string_literal: true

require_relative "bundle"
require_relative "module"
require_relative "restoration"

module TensorFlow
  module Train
    # Saves and restores variables, modules, models and optimizers by name, in TensorFlow's own format.
    #
    #   checkpoint = Tf::Train::Checkpoint.new(model:, optimizer:)
    #   checkpoint.restore(checkpoint.save("checkpoints/run"))
    class Checkpoint < Module
      # Lists a folder's checkpoints, as Python does.
      STATE_FILE = "checkpoint"
      private_constant :STATE_FILE

      class << self
        # @api private
        # The prefixes that a folder's state file lists and that exist, oldest first.
        def saved_in(folder)
          state = File.join(folder, STATE_FILE)
          lines = File.file?(state) ? File.binread(state).lines : []
          names = %w[all_model_checkpoint_paths model_checkpoint_path].flat_map do |field|
            lines.filter_map { |line| line[/\A#{field}: *"(.*)"\s*\z/n, 1] }
          end
          names.reverse.map { File.expand_path(unescape(_1), folder) }.uniq.reverse.select { Bundle.new(_1).exist? }
        end

        # @api private
        def list(prefixes)
          names = prefixes.map { |prefix| escape(File.basename(prefix)) }
          lines = names.map { |name| "all_model_checkpoint_paths: \"#{name}\"\n" }
          lines.unshift("model_checkpoint_path: \"#{names.last}\"\n")
          Atomic.write(File.join(File.dirname(prefixes.last), STATE_FILE), lines.join)
        end

        private

        # The state file is a protocol buffer in text format, whose strings have C's escapes.
        def escape(name) = name.b.gsub(/[^\w. -]/n) { |byte| format("\\%03o", byte.ord) }

        def unescape(text)
          bytes = text.gsub(/\\([0-3][0-7]{2}|.)/n) { |escape| escape.size == 4 ? escape[1..].to_i(8).chr : escape[1] }
          bytes.force_encoding(Encoding::UTF_8)
        end
      end

      # How many times `save` has run, as a variable that is saved too.
      attr_reader :save_counter

      def initialize(**objects)
        super()
        stray, = objects.reject { |_, object| Tree.branch?(object) }.keys
        raise InvalidArgumentError, "#{stray}: must be a Variable, a Module, or an Array or Hash of them" if stray

        @objects = objects
        @save_counter = Variable.new(0, dtype: :int64, name: "save_counter", trainable: false)
      end

      # Writes PREFIX-1, then PREFIX-2 and so on, makes that the folder's latest checkpoint, and returns its prefix.
      def save(file_prefix)
        Scope.eagerly { @save_counter.assign_add(1) }
        prefix = write("#{File.path(file_prefix)}-#{@save_counter.to_i}")
        Checkpoint.list((Checkpoint.saved_in(File.dirname(prefix)) - [prefix]) << prefix)
        prefix
      end

      # Writes under exactly this prefix, and returns it.
      def write(file_prefix)
        bundle = Bundle.new(file_prefix)
        bundle.write(Scope.eagerly { ObjectGraph.tensors(self) })
        bundle.prefix
      end

      # Takes a prefix, or a folder for its latest checkpoint; nil restores nothing. Layers and optimizers that are
      # not built yet get their values when they are. With `partial:`, the checkpoint may hold more than is restored.
      def restore(save_path, partial: false)
        return self if save_path.nil?

        path = File.path(save_path).delete_suffix(".index")
        path = Train.latest_checkpoint(path) || path if File.directory?(path) && !Bundle.new(path).exist?
        Restoration.new(Bundle.new(path), partial).apply(self)
        self
      end
      alias read restore

      private

      def tracked = {**@objects, save_counter: @save_counter}
    end
  end
end
