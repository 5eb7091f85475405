# frozen_string_literal: true

require_relative "configurable"
require_relative "constructible"
require_relative "copy"
require_relative "layer_state"
require_relative "layer_wrapper"
require_relative "weights"

module TensorFlow
  module Keras
    # A step of a model, with the weights that it needs.
    #
    # A subclass defines `call(inputs)`, with `training:` if it needs it, and makes its weights in
    # `build(input_shape)`. It may use any name that is not documented here, for a method or for an
    # instance variable.
    #
    # @example
    #   scale = Class.new(Tf::Keras::Layer) do
    #     def build(shape) = @factor = add_weight(shape: [shape.last], initializer: :ones)
    #     def call(inputs) = inputs * @factor
    #   end
    #   scale.new.call([[1.0, 2.0]]) # => [[1.0, 2.0]]
    class Layer < Module
      include Configurable
      extend Constructible

      Declaration.write(self) do
        unlisted
        state_class LayerState
        keyword_settings name: :any, trainable: :flag, activity_regularizer: :regularizer
        fixed dtype: "float32", autocast: true
      end

      class << self
        # Makes a layer from what `get_config` gave, here or in Python.
        def from_config(config) = super(Settings.plain_dtype(config))

        private

        def inherited(subclass)
          super
          subclass.prepend(LayerWrapper.new(subclass))
        end
      end

      # Every layer takes these options. `activity_regularizer:` is a penalty on its output, and
      # `input_shape:` lets the first layer of a Sequential stand in for an Input.
      def initialize(name: nil, trainable: true, activity_regularizer: nil, input_shape: nil,
                     **settings)
        settings.delete(:dtype) if ["", "float"].include?(settings[:dtype].to_s)
        state = State.configure(self, {name:, trainable:, activity_regularizer:, **settings})
        state.declared_input_shape = input_shape
        super(name: name || LayerState.fresh_name(self.class))
      end

      # The penalty on its output, or nil.
      def activity_regularizer = State.of(self)[:activity_regularizer]

      # Whether training changes its weights.
      def trainable = State.of(self)[:trainable]

      # The same as `trainable`.
      def trainable? = trainable

      # Freezes or thaws it, and all layers within it.
      def trainable=(flag)
        State.of(self).all_layers.each do |layer|
          State.of(layer).settings[:trainable] = flag ? true : false
        end
      end

      # Makes the weights. It runs once, before the first call, with the shape of that call's first
      # argument.
      def build(_input_shape) = nil

      # Whether `build` has run.
      def built? = State.of(self).construction.done?

      # Applies the layer. Values give tensors, and KerasTensors wire it into a functional model.
      # `training:` is handed down to the layers within it.
      def call(*, **) = raise(UnimplementedError, "#{self.class} must define call")

      # Whether `compute_mask` gives its output a mask. It does in the built-in layers that pass
      # masks on, and in a subclass that defines `compute_mask`.
      def supports_masking
        state = State.of(self)
        return state.supports_masking unless state.supports_masking.nil?

        state.declaration.passes_masks ||
          !Declaration.built_in?(self.class.instance_method(:compute_mask).owner)
      end

      # With true, `compute_mask` runs after every call, even if no input has a mask. So does one
      # whose parameters are named `inputs` and `mask`, as in Keras.
      def supports_masking=(flag)
        State.of(self).supports_masking = flag ? true : false
      end

      # The mask of the output, from the first argument of `call` and its mask. A mask is a bool
      # tensor that is false at the steps to skip, or nil.
      def compute_mask(_inputs, mask = nil) = mask

      # Its `call` as a block, as for a dataset's `map`.
      def to_proc = Kernel.instance_method(:method).bind_call(self, :call).to_proc

      # Makes a variable that belongs to this layer. `regularizer:` adds a penalty on it to the
      # training loss, and an optimizer applies `constraint:` to it after each step.
      def add_weight(shape:, initializer: "glorot_uniform", name: nil, trainable: true,
                     regularizer: nil, constraint: nil, dtype: :float)
        unless Dispatch::Shapes.known?(shape)
          Backend.invalid!("#{self.name} cannot make a weight of shape #{shape.inspect}; " \
                           "its input needs known dimensions")
        end

        Saving::WeightBudget.spend(self, shape)
        state = State.of(self)
        name = state.free_weight_name(name)
        weight = Dispatch::Scope.eagerly do
          first_values = Tf.cast(Initializers.get(initializer).call(shape), dtype)
          Variable.new(first_values, name: "#{self.name}/#{name}", trainable:)
        end
        weight.weight_constraint = Constraints.get(constraint) if constraint
        state.penalties << [Regularizers.get(regularizer), weight] if regularizer
        state.weights[name] = weight
      end

      # Adds the sum of `loss` to the training loss. It works only inside `call`.
      def add_loss(loss)
        context = CallContext.current
        raise FailedPreconditionError, "#{name}: add_loss works only inside call" unless context

        context.added_losses << [Math.reduce_sum(Backend.floats(loss)), self]
      end

      # What its last call added with `add_loss`, and the penalties on its weights. Within a step
      # of a model's own, the calls of that step count, those of the layers within it too.
      def losses
        state = State.of(self)
        added = Training::StepLosses.current&.of(self) || state.last_losses
        [*added, *state.weight_penalties]
      end

      # Its own variables first, and then those of the layers within it.
      def weights
        State.of(self).all_layers.flat_map { |layer| State.of(layer).direct_weights }.uniq
      end

      # Those of `weights` that training changes.
      def trainable_weights
        thawed = State.of(self).all_layers.select(&:trainable?)
        thawed.flat_map { |layer| State.of(layer).direct_weights }.select(&:trainable?).uniq
      end

      # The rest of `weights`.
      def non_trainable_weights = weights - trainable_weights

      # The same as `weights`.
      def variables = weights

      # The same as `trainable_weights`.
      def trainable_variables = trainable_weights

      # How many numbers its weights hold.
      def count_params = weights.sum(&:element_count)

      # The values of `weights`, as tensors.
      def get_weights = Weights.read(weights)

      # Takes a value for each of `weights`, and assigns nothing unless everything fits.
      def set_weights(values)
        targets = weights
        unless values.size == targets.size
          raise InvalidArgumentError, "#{name} has #{targets.size} weights, got #{values.size}"
        end

        checked = targets.zip(values).map do |weight, value|
          TensorSpec.from_tensor(weight, name: weight.name).convert(value)
        end
        Weights.assign(targets, checked)
      end

      # What its latest call on KerasTensors gave.
      def output
        State.of(self).output ||
          raise(FailedPreconditionError, "#{name} has not been called on an Input")
      end

      # Its settings as plain values, as a .keras file has them.
      def get_config
        config = super.merge("name" => name)
        config["activity_regularizer"] ? config : config.except("activity_regularizer")
      end

      # Its class and its name, and whether it is still unbuilt.
      def inspect = "#<#{self.class} #{name.inspect}#{" unbuilt" unless built?}>"

      private

      def initialize_copy(original) = Copy.separate(self, original)
    end
  end
end
