# frozen_string_literal: true

require_relative "imported_function"
require_relative "restored_function"
require_relative "saved_model_folder"
require_relative "saved_objects"
require_relative "saved_values"

module TensorFlow
  module Formats
    # A TensorFlow 2 SavedModel brought back to life: its variables, tables and functions, in the
    # same context as everything else. It needs its files no more.
    class RestoredModel
      include Dispatch::Support

      class << self
        # As Python's Keras opens one for a layer: each variable says itself whether it trains.
        def open(given)
          ModelFile.loading(given) do
            format, path = ModelFile.identify(given)
            raise InvalidArgumentError, "it is no SavedModel" unless format == :saved_model

            SavedModelFolder.open(path, nil) { |own| new(own, objects_in(own), keras_lists: false) }
          end
        end

        # What keeps these SavedObjects from being restored, in words, or nil.
        def obstacle(objects)
          odd_variable(objects) || odd_resource(objects) || odd_op(objects.op_types)
        end

        private

        def objects_in(folder)
          objects = SavedObjects.new(folder.graph) if folder.graph.object_graph
          reason = objects ? obstacle(objects) : "it has no object graph"
          return objects unless reason

          raise UnimplementedError, "it can only predict, with Tf.load_model, since #{reason}"
        end

        def odd_variable(objects)
          odd = objects.ids(:variable).find do |id|
            dtype, shape = objects.variable_spec(id)
            (dtype in nil | :variant | :resource) || !Dispatch::Shapes.known?(shape)
          end
          "its variable #{objects[odd].dig(:variable, :name)} is no tensor of one shape" if odd
        end

        def odd_resource(objects)
          plain = objects.ids(:resource).all? { |id| objects.table_op(id) }
          return "it has a resource other than a plain lookup table" unless plain

          ids = objects.ids(:variable) + objects.ids(:resource)
          saver = ids.map { |id| objects[id][:registered_saver] }.find { |name| !name.empty? }
          "its checkpoint needs Python's #{saver}" if saver
        end

        # Models in one context would share a resource that has a name, and never free it. Nor
        # would they free TensorFlow 1's tensor arrays and stacks.
        def odd_op(types)
          known = types.map(&:to_sym) & Native.op_names
          odd = known.find do |type|
            (type in :TensorArrayV3 | :StackV2) || Native.describe_op(type)[2].assoc(:shared_name)
          end
          "its functions make resources of their own, with #{odd}" if odd
        end
      end

      # `objects` are the SavedObjects.
      attr_reader :objects, :variables

      def initialize(folder, objects, keras_lists: true)
        @objects = objects
        @keras_lists = keras_lists
        @imported = {}
        @values = {}
        Dispatch::Scope.eagerly { restore(folder) }
      end

      def trainable_variables = @variables.select(&:trainable?)

      # The ImportedFunction of that name.
      def function(name) = @imported[name] ||= ImportedFunction.new(self, name)

      # The Variable or the tensor that a function takes for an object.
      def value(id) = @values.fetch(id) { @objects.damaged!("object #{id} has no value") }

      # A RestoredFunction for each function of the root, by name.
      def functions = @functions ||= restored_functions(@objects.root_functions)

      # The same for its signatures.
      def signature_functions = @signature_functions ||= restored_functions(@objects.signatures)

      # A model like this one, with the block's result for each variable. It shares the tables.
      def with_variables(&) = dup.tap { |copy| copy.replace_variables(&) }

      protected

      def replace_variables
        @values = @values.transform_values { |value| value.is_a?(Variable) ? yield(value) : value }
        @variables = @values.values_at(*shown_variable_ids).freeze
        @imported = {}
        @functions = @signature_functions = nil
      end

      private

      def restored_functions(ids)
        ids.to_h { |name, id| [name, RestoredFunction.new(self, name, id)] }.freeze
      end

      def restore(folder)
        shown = shown_variable_ids
        needed = shown | (@objects.bound_ids & @objects.ids(:variable))
        tables = @objects.ids(:resource)
        stored = folder.restoring { SavedValues.new(@objects, folder.prefix).read(needed, tables) }
        restore_variables(stored.slice(*needed))
        restore_constants(folder.assets.map(&:last))
        restore_tables(tables, stored)
        @variables = @values.values_at(*shown).freeze
      end

      # Keras's own list leaves out the optimizer and the metrics.
      def shown_variable_ids
        @objects.listed_variables("variables") || (@objects.ids(:variable) - @objects.slots.keys)
      end

      # A frozen Keras layer's variables may call themselves trainable, so its list decides.
      def restore_variables(stored)
        ids = @objects.listed_variables("trainable_variables") if @keras_lists
        listed = ids&.to_h { |id| [id, true] }
        stored.each do |id, (value)|
          name, trainable = @objects[id][:variable].values_at(:name, :trainable)
          unless value.shape == @objects.variable_spec(id).last
            raise DataLossError, "its variables are another model's: #{name} has another shape"
          end

          @values[id] = Variable.new(value, name:, trainable: listed ? listed[id] : trainable)
        end
      end

      def restore_constants(asset_paths)
        @objects.ids(:constant).each do |id|
          @values[id] = @objects.library.constant(@objects[id].dig(:constant, :operation))
        end
        @objects.ids(:asset).each do |id|
          path = asset_paths[@objects[id].dig(:asset, :asset_file_def_index)]
          @values[id] = tensor(path || @objects.damaged!("an asset has no file"))
        end
      end

      def restore_tables(ids, stored)
        tables = ids.to_h { |id| [id, Dispatch::TableHandle.new(*@objects.table_op(id))] }
        @values.merge!(tables.transform_values(&:handle))
        ids.each do |id|
          op(:LookupTableImportV2, @values[id], *stored[id]) if stored[id]&.any?
          initializer = @objects.function_in(id, "_initialize")
          ImportedFunction.new(self, initializer).invoke([]) if initializer
        end
      end
    end
  end
end
