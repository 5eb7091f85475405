# frozen_string_literal: true

module TensorFlow
  module Keras
    # Checks one setting of one object, and gives the value to keep. A declaration names a check by:
    #
    # - a Symbol, for one of the methods below that take only the value
    # - a Range, for a number in it
    # - an Array of Strings, for one of them in any case
    # - a lambda, which gets the value and this object
    class Checks
      ANY_NUMBER = (-Float::INFINITY..Float::INFINITY)
      LONGEST_LIST = 2**16
      # The layers that a config may give as an activation. One with weights would lose them.
      ACTIVATION_LAYERS = %w[Activation ELU LeakyReLU ReLU Softmax].freeze

      def initialize(klass, name)
        @klass = klass
        @name = name
      end

      def apply(check, value)
        case check
        when Symbol then public_send(check, value)
        when Range then number(value, check)
        when Array then choice(value, check)
        else check.call(value, self)
        end
      end

      def any(value) = value
      def flag(value) = value ? true : false

      def activation(value) = Activations.known(described_activation(value) || value)
      def initializer(value) = Initializers.get(value)
      def regularizer(value) = Regularizers.get(value)
      def constraint(value) = Constraints.get(value || nil)

      # A layer, or its entry in a config.
      def layer(value)
        return Saving::LayerConfig.read(value) if value.is_a?(Hash)

        value.is_a?(Layer) ? value : refuse(value, "a layer")
      end

      # One axis, or an Array of them.
      def axes(value)
        listed = value.is_a?(Array) && value.any? && value.all?(Integer)
        listed || value.is_a?(Integer) ? value : refuse(value, "an Integer or an Array of them")
      end

      def optional_axes(value) = value.nil? ? nil : axes(value)

      # A name, which is by default that of the class.
      def label(value) = (value || Tracking::Names.snake_case(@klass)).to_s

      def count(value)
        value.is_a?(Integer) && value.positive? ? value : refuse(value, "a positive Integer")
      end

      # A count for which Ruby makes a list of as many items.
      def small_count(value)
        count(value) <= LONGEST_LIST ? value : refuse(value, "at most #{LONGEST_LIST}")
      end

      # A small count for each spatial axis of the layer's input.
      def small_counts(value) = per_axis(value).map { |size| small_count(size) }

      # A count for each spatial axis of the layer's input. One Integer stands for all.
      def counts(value) = per_axis(value).map { |size| count(size) }

      # The same, or nil.
      def sizes(value) = value && counts(value)

      # An item for each spatial axis of the layer's input. A single value stands for all.
      def per_axis(value)
        declaration = Declaration.of(@klass)
        # By default, all but the batch and the channels.
        axes = declaration.spatial_axes || (declaration.input_ranks.begin - 2)
        all = value.is_a?(Array) ? value : [value] * axes
        all.size == axes ? all : refuse(value, "one Integer or #{axes}")
      end

      def count_or_zero(value)
        value.is_a?(Integer) && value >= 0 ? value : refuse(value, "an Integer of 0 or more")
      end

      def number(value, range = ANY_NUMBER)
        return value if value.is_a?(Numeric) && value.real? && range.cover?(value)

        refuse(value, "a number in #{range}")
      end

      def positive_share(value)
        number(value).positive? && value <= 1 ? value : refuse(value, "above 0 and at most 1")
      end

      def integer(value) = value.is_a?(Integer) ? value : refuse(value, "an Integer")

      # A number that is not negative, or nil.
      def optional_amount(value) = value && number(value, 0..)

      # A number that is not negative. nil stands for 0.
      def factor(value) = number(value || 0, 0..)

      # A number or a schedule.
      def learning_rate(value)
        return number(value) if value.is_a?(Numeric)

        Optimizers::Schedules.get(value) || refuse(value, "a number")
      end

      def choice(value, choices)
        found = choices.find { |one| one.casecmp?(value.to_s) }
        found || refuse(value, "one of #{choices.join(", ")}")
      end

      def refuse(value, wanted)
        raise InvalidArgumentError,
              "#{Settings.title(@klass)}: #{@name} must be #{wanted}, got #{value.inspect[0, 80]}"
      end

      private

      def described_activation(value)
        return unless value.is_a?(Hash)
        return Layers.get(value) if ACTIVATION_LAYERS.include?(value["class_name"])

        built_in = Registry::KERAS_MODULE.match?(value.fetch("module", "keras").to_s)
        Saving::CustomObject.revive(value) if !built_in || Registry.find(value)
      end
    end
    private_constant :Checks
  end
end
