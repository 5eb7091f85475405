# frozen_string_literal: true

require_relative "building/construction"
require_relative "state"

module TensorFlow
  module Keras
    # All that Keras keeps about a layer, and what it works out from that.
    class LayerState < State
      @taken_names = Hash.new(-1)
      @naming = Concurrency::Lock.new

      class << self
        # Such as dense, dense_1 and dense_2.
        def fresh_name(klass) = numbered_name(Tracking::Names.snake_case(klass))

        def numbered_name(base)
          number = @naming.synchronize { @taken_names[base] += 1 }
          number.zero? ? base : "#{base}_#{number}"
        end

        def specs_of(inputs)
          Dispatch::Structure.map(inputs) do |input|
            TensorSpec.new(input.shape, input.dtype) if input.respond_to?(:dtype)
          end
        end

        # Moves the inputs that were passed by name to their positions.
        def inputs_by_position(layer, arguments, options)
          names = Declaration.of(layer.class).named_inputs unless options.empty?
          return [arguments, options] unless names

          by_name = options.values_at(*names.drop(arguments.size)).compact
          [arguments + by_name, options.except(*names)]
        end
      end

      # The weights from `add_weight`, by name.
      attr_reader :weights
      # Pairs of a regularizer and its weight.
      attr_reader :penalties
      # How far it is built.
      attr_accessor :construction
      # What `input_shape:` gave.
      attr_accessor :declared_input_shape
      # Specs for the arguments of the first call that succeeded.
      attr_accessor :build_specs
      # The KerasTensors of its latest symbolic call.
      attr_accessor :output
      # What its latest outermost call added with `add_loss`.
      attr_accessor :last_losses

      # What `supports_masking=` gave, or nil.
      attr_accessor :supports_masking

      def initialize(settings)
        super
        @weights = {}
        @penalties = []
        @construction = Building::Construction.new
      end

      # `name`, or that with a number if another weight has it.
      def free_weight_name(name)
        name = (name || "variable_#{@weights.size}").to_s
        name = "#{name}_#{@weights.size}" while @weights.key?(name)
        name
      end

      # Itself and every layer within it, each once, parents first.
      def all_layers
        found = {}.compare_by_identity
        stack = [owner]
        while (layer = stack.pop)
          stack.concat(State.of(layer).direct_layers.reverse) unless found.key?(layer)
          found[layer] = true
        end
        found.keys
      end

      # The variables and modules that it holds itself, down to the next module.
      def held
        snapshot = @construction.snapshot_for_others
        return snapshot.held if snapshot

        values = @weights.values.concat(checkpointed.values)
        owner.instance_variables.each { |name| values << owner.instance_variable_get(name) }
        Tracking::Tree.state_in(values)
      end

      def direct_layers = held.grep(Layer)
      def direct_weights = held.grep(Variable).uniq

      # The penalties on the trainable weights of all its layers.
      def weight_penalties
        pairs = all_layers.select(&:trainable?).flat_map { |layer| State.of(layer).penalties }
        pairs.filter_map { |regularizer, weight| regularizer.call(weight) if weight.trainable? }
      end

      # An argument of `call` as the layer gets it: plain values become tensors, and floats float32.
      def accept_input(argument)
        return argument if argument.nil? || argument.is_a?(Symbol)

        tensors = argument.is_a?(Tensor) ? argument : Dispatch::Tuples.tensors(argument)
        Dispatch::Structure.map(tensors) do |x|
          Backend.float?(x) ? Masks.keep(x, Backend.floats(x)) : x
        end
      end

      # Runs the layer's `build` for these inputs, unless it has run.
      def build_once(inputs) = @construction.run(self) { build_for(LayerState.specs_of(inputs)) }

      # A program has called `build` itself. The block is that method.
      def build_directly(_shapes, &) = @construction.run(self, &)

      def suits_xla? = declaration.suits_xla && Declaration.built_in?(owner.class)
      def needs_known_length? = declaration.needs_known_length&.call(owner) || false

      # What its entry in a .keras file has beside its class and its config.
      def file_entries = {}

      def children
        @construction.snapshot_for_others&.children || Tracking::Tree.merge(@weights, super)
      end

      def exported_children = Tracking::Tree.merge(children, variable_lists)

      def variables_pending? = !@construction.weights_made?

      # Version 1 also left out what @output holds, and a weight whose name an instance variable
      # has.
      def unsaved_by_version1
        displaced = children.select { |key, _| key == "output" || key.start_with?("@") }
        displaced.values + super
      end

      private

      # Under the names that Python's exports have for them.
      def variable_lists
        {"variables" => owner.weights, "trainable_variables" => owner.trainable_weights,
         "non_trainable_variables" => owner.non_trainable_weights}
      end

      def build_for(specs)
        shapes = Dispatch::Structure.map(specs) { |spec| spec&.shape }
        declaration.named_inputs ? owner.build(*shapes) : owner.build(shapes.first)
      end
    end
    private_constant :LayerState
  end
end
