# frozen_string_literal: true

require_relative "building/direct_build"
require_relative "calling"
require_relative "copy"
require_relative "earlier_dump"
require_relative "layer_state"
require_relative "weights"

module TensorFlow
  module Keras
    # A subclass defines `call(inputs)`, with `training:` if it needs it, and makes its weights in `build(input_shape)`.
    class Layer < Module
      include Configurable
      include Dispatch::Support
      include Calling

      keyword_settings name: nil, trainable: true, activity_regularizer: nil
      fixed dtype: "float32", autocast: true

      @taken_names = Hash.new(-1)
      @naming = Concurrency::Lock.new

      class << self
        # @api private
        def fresh_name(klass)
          base = Tracking::Tree.snake_case(klass)
          number = @naming.synchronize { @taken_names[base] += 1 }
          number.zero? ? base : "#{base}_#{number}"
        end

        def from_config(config)
          policy = config["dtype"]
          super(policy.is_a?(Hash) ? config.merge("dtype" => policy.dig("config", "name")) : config)
        end

        private

        def inherited(subclass)
          super
          subclass.prepend(Invocation.new(subclass), DirectBuild.new)
        end
      end

      # `input_shape:` lets the first layer of a Sequential stand in for an Input.
      def initialize(*arguments, input_shape: nil, **options)
        options[:dtype] = "float32" if options.key?(:dtype) && ["", "float"].include?(options[:dtype].to_s)
        @keras_state = LayerState.new
        configure(arguments, options)
        super(name: own_settings[:name] || Layer.fresh_name(self.class))
        keras_state.declared_input_shape = input_shape
      end

      # Runs once, before the first call.
      def build(_input_shape) = nil
      def call(*, **) = raise(UnimplementedError, "#{self.class} must define call")
      def built? = keras_state.construction.done?
      def to_proc = method(:call).to_proc

      # Makes a variable that belongs to this layer.
      def add_weight(shape:, initializer: "glorot_uniform", name: nil, trainable: true, regularizer: nil, dtype: :float)
        unless Dispatch::Shapes.known?(shape)
          invalid!("#{self.name} cannot make a weight of shape #{shape.inspect}; its input needs known dimensions")
        end
        name = keras_state.free_name((name || "variable_#{keras_state.weights.size}").to_s)
        weight = Dispatch::Scope.eagerly do
          first_values = Tf.cast(Initializers.get(initializer).call(shape), dtype)
          Variable.new(first_values, name: "#{self.name}/#{name}", trainable:)
        end
        keras_state.penalties << [Regularizers.get(regularizer), weight] if regularizer
        keras_state.weights[name] = weight
      end

      # Adds a scalar to the training loss, from inside `call`.
      def add_loss(loss)
        pass = Invocation.pass or raise FailedPreconditionError, "#{name}: add_loss works only inside call"
        pass.losses << Math.reduce_sum(floats(loss))
      end

      # The weights' penalties, and what the last call added.
      def losses = [*keras_state.last_losses, *weight_penalties]

      def trainable? = trainable

      # Freezes or thaws it, and all layers within it.
      def trainable=(flag)
        all_layers.each { |layer| layer.keras_state.settings[:trainable] = flag ? true : false }
      end

      # Its own variables first, and then those of the layers within it.
      def weights = all_layers.flat_map(&:direct_weights).uniq
      def trainable_weights = all_layers.select(&:trainable?).flat_map(&:direct_weights).select(&:trainable?).uniq
      def non_trainable_weights = weights.reject(&trainable_weights.to_h { [_1, true] })
      def variables = weights
      def trainable_variables = trainable_weights
      def count_params = weights.sum(&:element_count)

      # The values of `weights`, as tensors.
      def get_weights = Weights.read(weights)

      # Assigns nothing unless everything fits.
      def set_weights(values)
        invalid!("#{name} has #{weights.size} weights, got #{values.size}") unless values.size == weights.size
        checked = weights.zip(values).map do |weight, value|
          TensorSpec.from_tensor(weight, name: weight.name).convert(value)
        end
        Weights.assign(weights, checked)
      end

      # What its latest symbolic call gave.
      def output = keras_state.output || raise(FailedPreconditionError, "#{name} has not been called on an Input")

      def get_config = super.merge("name" => name).reject { |key, value| key == "activity_regularizer" && value.nil? }

      def inspect = "#<#{self.class} #{name.inspect}#{" unbuilt" unless built?}>"

      # @api private
      def weight_penalties
        pairs = all_layers.flat_map { |layer| layer.trainable? ? layer.keras_state.penalties : [] }
        pairs.filter_map { |penalty, weight| penalty.call(weight) if weight.trainable? }
      end

      # @api private
      def direct_weights
        held = held_branches.grep(Variable)
        keras_state.construction.earlier_view ? held.uniq : keras_state.weights.values | held
      end

      # @api private
      def direct_layers = held_branches.grep(Layer)

      # @api private
      def keras_state
        @keras_state ||= EarlierDump.state_of(self) ||
                         raise(FailedPreconditionError, "#{self.class}#initialize must call super()")
      end

      private

      def initialize_copy(original) = Copy.separate(self, original)

      def own_settings = keras_state.settings

      def own_settings=(values)
        keras_state.settings = values
      end

      def tracked
        earlier = keras_state.construction.earlier_view
        return earlier if earlier

        held = super.except("restore_later").transform_values { |value| Holdings.plain(value) }
        Holdings.merge(keras_state.weights, held)
      end

      # What @output, Structs and Sets hold, and weights whose name an instance variable has too.
      def once_unsaved
        named = tracked.select { |name, _| name == "output" || name.start_with?("@") }.values
        records = Holdings.within(Holdings.of(self).except(:@restore_later).values).reject { Tracking::Tree.branch?(_1) }
        Holdings.plain(named + records)
      end

      def variables_pending? = !keras_state.construction.weights_made?

      # What it holds, down to the next layer or module.
      def held_branches = Dispatch::Structure.flatten(tracked.values.select { |value| Tracking::Tree.branch?(value) })

      # Itself and every layer within it, each once, parents first.
      def all_layers
        found = {}.compare_by_identity
        stack = [self]
        while (layer = stack.pop)
          stack.concat(layer.direct_layers.reverse) unless found.key?(layer)
          found[layer] = true
        end
        found.keys
      end

      def setting(name, value)
        case name
        when :trainable then value ? true : false
        when /_initializer\z/ then Initializers.get(value)
        when /_regularizer\z/ then Regularizers.get(value)
        when /activation\z/ then Activations.known(value)
        when :units, :filters, :groups, :depth_multiplier, :input_dim, :output_dim, :num_heads, :key_dim
          count(name, value)
        when :rate, :dropout, :recurrent_dropout then number(name, value, 0...1)
        else value
        end
      end

      def activate(x, activation = self.activation) = Activations.get(activation).call(x)
      def floats(x) = cast_to(x, :float)

      # Such as the kernel, with the settings that bear its name.
      def weight_named(name, shape, role: name)
        initializer, regularizer = own_settings.values_at(:"#{role}_initializer", :"#{role}_regularizer")
        add_weight(name:, shape:, initializer:, regularizer:)
      end
    end
  end
end
