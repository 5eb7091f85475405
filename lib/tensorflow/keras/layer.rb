# frozen_string_literal: true

require_relative "invocation"

module TensorFlow
  module Keras
    # A subclass defines `call(inputs)`, with `training:` if it needs it, and makes its weights in `build(input_shape)`.
    class Layer < Module
      include Configurable
      include Support

      keyword_settings name: nil, trainable: true, activity_regularizer: nil
      fixed dtype: "float32", autocast: true

      @taken_names = Hash.new(-1)

      class << self
        # @api private
        def fresh_name(klass) = Tree.snake_case(klass).then { |base| [base, (@taken_names[base] += 1).nonzero?].compact.join("_") }

        def from_config(config)
          policy = config["dtype"]
          super(policy.is_a?(Hash) ? config.merge("dtype" => policy.dig("config", "name")) : config)
        end

        private

        def inherited(subclass)
          super
          subclass.prepend(Invocation.new(subclass))
        end
      end

      # @api private
      attr_reader :declared_input_shape, :build_specs

      # `input_shape:` lets the first layer of a Sequential stand in for an Input.
      def initialize(*arguments, input_shape: nil, **options)
        options[:dtype] = "float32" if options.key?(:dtype) && ["", "float"].include?(options[:dtype].to_s)
        configure(arguments, options)
        super(name: @settings[:name] || Layer.fresh_name(self.class))
        @declared_input_shape = input_shape
        @own_weights = {}
        @penalties = []
      end

      def build(_input_shape) = nil
      def call(*) = raise(UnimplementedError, "#{self.class} must define call")
      def built? = !@build_specs.nil?
      def to_proc = method(:call).to_proc

      def add_weight(shape:, initializer: "glorot_uniform", name: nil, trainable: true, regularizer: nil, dtype: :float)
        invalid!("#{self.name} cannot make a weight of shape #{shape.inspect}; its input needs known dimensions") unless Shapes.known?(shape)
        name = (name || "variable_#{own_weights.size}").to_s
        name = "#{name}_#{own_weights.size}" if own_weights.key?(name)
        weight = Scope.eagerly { Variable.new(Tf.cast(Initializers.get(initializer).call(shape), dtype), name: "#{self.name}/#{name}", trainable:) }
        @penalties << [Regularizers.get(regularizer), weight] if regularizer
        own_weights[name] = weight
      end

      # Adds a scalar to the training loss, from inside `call`.
      def add_loss(loss) = Invocation.pass.losses << Math.reduce_sum(floats(loss))

      # The weights' penalties, and what the last call added.
      def losses = [*@last_losses, *weight_penalties]

      def trainable? = @settings[:trainable] ? true : false
      def trainable = trainable?

      # Freezes or thaws it, and all layers within it.
      def trainable=(flag)
        all_layers.each { |layer| layer.settings[:trainable] = flag ? true : false }
      end

      def weights = all_layers.flat_map { |layer| layer.direct_weights }.uniq
      def trainable_weights = all_layers.select(&:trainable?).flat_map { |layer| layer.direct_weights }.select(&:trainable?).uniq
      def non_trainable_weights = weights.reject(&trainable_weights.to_h { [_1, true] })
      def variables = weights
      def trainable_variables = trainable_weights
      def count_params = weights.sum(&:element_count)

      def get_weights = weights.map(&:read_value)

      # Assigns nothing unless everything fits.
      def set_weights(values)
        invalid!("#{name} has #{weights.size} weights, got #{values.size}") unless values.size == weights.size
        checked = weights.zip(values).map { |weight, value| TensorSpec.from_tensor(weight, name: weight.name).convert(value) }
        weights.zip(checked) { |weight, value| weight.assign(value) }
      end

      # What its latest symbolic call gave.
      def output = @output || raise(FailedPreconditionError, "#{name} has not been called on an Input")

      def get_config = super.merge("name" => name).reject { |key, value| key == "activity_regularizer" && value.nil? }

      def inspect = "#<#{self.class} #{name.inspect}#{" unbuilt" unless built?}>"

      # @api private
      def weight_penalties
        all_layers.select(&:trainable?).flat_map { _1.penalties }.filter_map { |penalty, weight| penalty.call(weight) if weight.trainable? }
      end

      protected

      attr_reader :settings, :penalties

      def direct_weights = own_weights.values | held.grep(Variable)
      def direct_layers = held.grep(Layer)

      private

      attr_writer :last_losses

      BOOKKEEPING = %w[settings own_weights penalties last_losses build_specs output].freeze
      private_constant :BOOKKEEPING

      def own_weights = @own_weights || raise(FailedPreconditionError, "#{self.class}#initialize must call super()")
      def tracked = own_weights.merge(super.except(*BOOKKEEPING))
      def variables_pending? = !built?

      # What its instance variables hold, down to the next layer or module.
      def held = Nest.flatten(tracked.values.select { |value| Tree.branch?(value) })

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
        when /_initializer\z/ then Initializers.get(value)
        when /_regularizer\z/ then Regularizers.get(value)
        when /activation\z/ then Activations.known(value)
        when :units, :filters, :groups, :depth_multiplier, :input_dim, :output_dim, :num_heads, :key_dim then count(name, value)
        when :rate, :dropout, :recurrent_dropout then number(name, value, 0...1)
        else value
        end
      end

      def invoke(arguments, training, options, own)
        own_weights
        return wire(arguments, training.nil? ? options : {**options, training:}) if Nest.flatten([arguments, options]).any?(KerasTensor)

        inputs = arguments.map { |argument| accept(argument) }
        build_once(inputs)
        Invocation.within(self, training) { |mode| own.call(inputs, mode).tap { |result| penalize(result) } }
      rescue InvalidArgumentError => e
        raise e.message.match?(/\A[\w.-]+ \([\w:]+\): /) ? e : e.exception("#{name} (#{self.class}): #{e.message}"), cause: nil
      end

      def positional(arguments, options) = [arguments, options]

      def wire(arguments, options) = @output = KerasTensor.record(self, arguments, options, Invocation.rehearse(self, arguments, options))

      # Plain values become tensors, and floats single precision.
      def accept(argument)
        return argument if argument.nil? || argument.is_a?(Symbol)

        Nest.map(argument.is_a?(Tensor) ? argument : Data.const_get(:Structure).tensors(argument)) { |x| float?(x) ? cast_to(x, :float) : x }
      end

      def build_once(inputs)
        return if built?

        Scope.eagerly do
          specs = Nest.map(inputs) { |input| TensorSpec.new(input.shape, input.dtype) if input.respond_to?(:dtype) }
          build_from(specs)
          @build_specs = specs
          variables_made
        end
      end

      def build_from(specs) = build(Nest.map(specs.first) { _1&.shape })

      def penalize(result)
        return unless activity_regularizer

        Nest.flatten(result).each { |x| add_loss(activity_regularizer.call(x) / cast_to(dims(x).first, :float)) }
      end

      def activate(x, activation = self.activation) = Activations.get(activation).call(x)
      def floats(x) = cast_to(x, :float)

      # Such as the kernel, with the settings that bear its name.
      def weight_named(name, shape, role: name)
        add_weight(name:, shape:, initializer: @settings[:"#{role}_initializer"], regularizer: @settings[:"#{role}_regularizer"])
      end
    end
  end
end
