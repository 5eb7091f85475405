# frozen_string_literal: true

module TensorFlow
  module Keras
    # Limits on a weight, which an optimizer enforces after each of its steps. Any lambda from a
    # tensor to one of the same shape is one too.
    module Constraints
      # A constraint, from a name or a config. A lambda or nil is given back as it is.
      #
      # @example
      #   Tf::Keras::Constraints.get(:max_norm).max_value # => 2
      def self.get(identifier) = Catalog.new(self).get(identifier)

      # What the built-in ones share. A subclass defines `call(w)`.
      class Constraint
        include Configurable
        extend Constructible

        Declaration.write(self) { unlisted }

        # A built-in subclass passes its settings on to this.
        def initialize(**settings) = State.configure(self, settings)

        # @api private
        # YAML holds the settings, and the instance variables of a subclass.
        def encode_with(coder)
          own = instance_variables.to_h { |name| [name.name, instance_variable_get(name)] }
          settings = get_config.slice(*State.of(self).settings.keys.map(&:name))
          coder.map = settings.merge(own.reject { |_, value| value.is_a?(State) })
        end

        # @api private
        def init_with(coder)
          own, settings = coder.map.partition { |key, _| key.start_with?("@") }
          State.configure(self, settings.to_h.transform_keys(&:to_sym))
          own.each { |name, value| instance_variable_set(name, value) }
        end
      end

      # Changes the lengths of the vectors in a weight, and keeps their directions.
      module Norms
        # The block takes the present lengths along `axis`, and gives the wanted ones.
        def self.rescale(weight, axis)
          w = Backend.tensor(weight)
          w = Backend.floats(w) unless Backend.float?(w)
          norms = Math.sqrt(Math.reduce_sum(Math.square(w), axis:, keepdims: true))
          w * (yield(norms) / (norms + Backend::EPSILON))
        end
      end
      private_constant :Norms

      # Raises each negative value to zero.
      #
      # @example
      #   Tf::Keras::Constraints::NonNeg.new.call([-1.0, 3.0]) # => [0.0, 3.0]
      class NonNeg < Constraint
        # The nearest values that are allowed.
        def call(w) = Math.maximum(Backend.tensor(w), 0)
      end

      # Shortens each vector that is longer than a limit.
      #
      # @example
      #   Tf::Keras::Constraints::MaxNorm.new(5).call([6.0, 8.0]) # => [3.0, 4.0]
      class MaxNorm < Constraint
        Declaration.write(self) { settings max_value: (0..), axis: :optional_axes }

        def initialize(max_value: 2, axis: 0, **options) = super

        # The greatest length.
        def max_value = State.of(self)[:max_value]

        # The axis or axes along which the vectors lie, or nil for all. In a Dense layer's kernel, 0
        # means the weights that lead into one unit.
        def axis = State.of(self)[:axis]

        # The nearest values that are allowed.
        def call(w) = Norms.rescale(w, axis) { |norms| Math.minimum(norms, max_value) }
      end

      # Scales each vector to length 1.
      #
      # @example
      #   Tf::Keras::Constraints::UnitNorm.new.call([0.0, 4.0]) # => [0.0, 1.0]
      class UnitNorm < Constraint
        Declaration.write(self) { settings axis: :optional_axes }

        def initialize(axis: 0, **options) = super

        # The axis or axes along which the vectors lie, or nil for all.
        def axis = State.of(self)[:axis]

        # The nearest values that are allowed. A vector of zeros stays as it is.
        def call(w) = Norms.rescale(w, axis) { 1 }
      end

      # Brings the length of each vector between two limits.
      #
      # @example
      #   Tf::Keras::Constraints::MinMaxNorm.new(10, 20).call([3.0, 4.0]) # => [6.0, 8.0]
      class MinMaxNorm < Constraint
        Declaration.write(self) do
          settings min_value: :number, max_value: (0..), rate: :number, axis: :optional_axes
        end

        def initialize(min_value: 0.0, max_value: 1.0, rate: 1.0, axis: 0, **options)
          super
          return if min_value <= max_value

          Backend.invalid!("MinMaxNorm: min_value #{min_value} is above max_value #{max_value}")
        end

        # The least length.
        def min_value = State.of(self)[:min_value]

        # The greatest length.
        def max_value = State.of(self)[:max_value]

        # The share of the way to the limits that one step goes.
        def rate = State.of(self)[:rate]

        # The axis or axes along which the vectors lie, or nil for all.
        def axis = State.of(self)[:axis]

        # The values after one such step.
        def call(w)
          Norms.rescale(w, axis) do |norms|
            (Tf.clip_by_value(norms, min_value, max_value) * rate) + (norms * (1 - rate))
          end
        end
      end
    end
  end
end
