# frozen_string_literal: true

require_relative "layer_state"
require_relative "record_intake"
require_relative "parts"

module TensorFlow
  module Keras
    # All that Keras keeps about a model. Sequential and functional models know their inputs and
    # outputs in advance, and have subclasses of this.
    class ModelState < LayerState
      include RecordIntake

      # How it trains on a cluster, or nil.
      attr_accessor :strategy
      # The SeedGenerator that shuffles its samples.
      attr_accessor :shuffler
      attr_accessor :stop_training
      # nil until it is compiled or has predicted.
      attr_accessor :trainer

      def initialize(settings)
        super
        @strategy = Thread.current[:tensorflow_strategy]
      end

      def ensure_trainer = self.trainer ||= Training::Trainer.new(owner)

      # nil until it is compiled.
      def compilation = (@trainer.compilation if @trainer&.compiled?)

      def compile(compilation, jit_compile:, run_eagerly:)
        @shuffler ||= SeedGenerator.new
        @strategy = Thread.current[:tensorflow_strategy] || @strategy
        options = {strategy: @strategy, jit_compile:, run_eagerly:}
        @trainer = Training::Trainer.new(owner, compilation, **options)
      end

      # Whether code of its own takes part in the steps of `fit` or `evaluate`, besides `call`.
      def own_training? = Training::OwnStep.used_by?(owner) || Training::Override.used_by?(owner)

      # The metrics that its layers hold, if it has code of its own to update them.
      def own_metrics
        return [] unless own_training?

        all_layers.flat_map { |layer| State.of(layer).held.grep(Metrics::Metric) }.uniq
      end

      def require_built
        return if owner.built?

        raise FailedPreconditionError,
              "#{owner.name} is not built; give it an Input, or call it once"
      end

      # A subclass that trains without its `call`, such as a GAN, is never built. Its layers are.
      def require_weights
        require_built unless only_trains? && owner.weights.any?
      end

      # Named specs for the flat inputs, which take any batch size.
      def input_specs
        require_built
        specs = build_specs.first
        return specs.map { |key, spec| Parts.any_batch(spec, key) } if specs.is_a?(Hash)

        flat = Dispatch::Structure.flatten(specs)
        flat.each_with_index.map { |spec, index| Parts.any_batch(spec, "input_#{index}") }
      end

      # A name for each of the flat `outputs`.
      def output_names(outputs)
        return outputs.keys.map(&:to_s) if outputs.is_a?(Hash)

        Dispatch::Structure.flatten(outputs).each_index.map { |index| "output_#{index}" }
      end

      # Sets the model's own flag alone. Each layer has read its own from its config, and may be
      # thawed inside a frozen model.
      def read_trainable(config)
        settings[:trainable] = config.fetch("trainable", true) ? true : false
      end

      # Model's own `build` leaves the layers within to a dry run, once a subclass's has returned.
      def request_dry_run(shape)
        @builds_by_dry_run = true
        @dry_run_shape = shape
      end

      # A subclass may hand `super` another shape than it was given. After a dry run has failed,
      # `build` does not run again, so the shape is the one given here.
      def build_directly(shapes)
        @dry_run_shape = shapes.first
        super
        DryRun.call(owner, [TensorSpec.new(@dry_run_shape)]) if @builds_by_dry_run && !owner.built?
        owner
      end

      # Checkpoints have never held an optimizer that a subclass keeps in @optimizer, and they must
      # still restore.
      def children
        own = super.reject { |key, value| key == "optimizer" && value.is_a?(Optimizers::Optimizer) }
        Tracking::Tree.merge(own, {"shuffler" => @shuffler, "optimizer" => owner.optimizer}.compact)
      end

      # A restored optimizer takes its values when it is built, which a save cannot wait for.
      def before_save
        optimizer = owner.optimizer
        return unless optimizer && owner.built? && State.of(optimizer).deferred_restore

        optimizer.build(owner.trainable_weights)
      end

      # A FeatureSpace takes integers as doubles, which must not be narrowed on their way to it.
      def accept_input(given)
        return super unless (given.is_a?(Hash) || RecordSource.rows?(given)) && feature_spaces.any?

        given.is_a?(Hash) ? Dispatch::Tuples.tensors(given) : RecordSource.read(given, record_specs)
      end

      # A subclass of Sequential or Functional still leaves the work to its layers.
      def suits_xla? = declaration.suits_xla

      # The optimizer and the metrics stay behind.
      def exported_children = variable_lists

      # It takes all inputs in one argument, as Keras's `serve` does.
      def serving_function
        specs = input_specs
        Tf.function(input_signature: [Dispatch::Structure.pack(served_inputs, specs)]) do |inputs|
          outputs = owner.call(pack_inputs(Dispatch::Structure.flatten(inputs)), training: false)
          serves_by_name? ? named_outputs(outputs) : outputs
        end
      end

      private

      # Something with the structure of its inputs.
      def served_inputs = build_specs.first

      def only_trains?
        owner.respond_to?(:train_step) || LayerWrapper.owner_of(owner.class, :call) == Layer
      end

      # Flat inputs as `call` takes them.
      def pack_inputs(tensors) = Dispatch::Structure.pack(build_specs.first, tensors)
    end
    private_constant :ModelState
  end
end
