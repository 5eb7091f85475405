# frozen_string_literal: true

require_relative "constructor"

module TensorFlow
  module Keras
    # The Constructor of a subclass of Sequential or Functional.
    #
    # Such a model's wiring is what the built-in class takes: a list of layers, or inputs and
    # outputs. If the model has just the wiring that its first arguments gave, its config describes
    # that. Otherwise its config has only its arguments, and the constructor makes the layers again.
    class ModelConstructor < Constructor
      # What a config says of the wiring.
      WIRING = %w[layers input_layers output_layers build_input_shape].freeze
      # So that a config with "layers" always describes the wiring.
      ARGUMENT_KEYS = {"layers" => "given_layers"}.freeze
      ENDS = %w[inputs outputs].freeze

      # The block describes the model's wiring.
      def self.config(model)
        settings = {"name" => model.name, "trainable" => model.trainable?}
        return settings.merge(yield) unless registered(model.class)

        config = GivenArguments.add_to({}, model).transform_keys(ARGUMENT_KEYS)
        settings.merge(GivenArguments.wired?(model) ? yield : {}, config)
      end

      # The names of the arguments that are the new model's wiring, or nil if it has another.
      def wiring_in(given, model)
        wiring = wiring_of(model)
        placed = place(wiring)
        return unless placed
        return placed.keys if given.slice(*placed.keys).eql?(placed)

        # It may have got no list at all, or its ends by name.
        passes_on = [[rest], ["layers"]].include?(placed.keys) && !given.key?(placed.keys.first)
        [*placed.keys, *ENDS] if passes_on && given.values_at(*ENDS).compact.eql?(wiring - [[]])
      end

      # Whether the model of this config is made from its arguments alone.
      def makes_layers?(config)
        names = wiring_names
        !config.key?("layers") || names.empty? || (names - WIRING).intersect?(config.keys)
      end

      def make(config) = super(arguments_in(config))

      # Makes a model of this wiring. Its layers keep their own `trainable`.
      def make_wired(wiring, config)
        placed = place(Dispatch::Structure.copy(wiring))
        model = construct(revived(arguments_in(config).except("trainable")).merge(placed))
        return model if wiring_of(model).eql?(wiring)

        Backend.invalid!("#{@klass}#initialize does not hand its layers on to super as they are; " \
                         "define from_config")
      end

      private

      def arguments_in(config)
        (config.key?("layers") ? config.except(*WIRING) : config)
          .transform_keys(ARGUMENT_KEYS.invert)
      end

      def wiring_of(model)
        state = State.of(model)
        return [state.given_inputs, state.given_outputs] if model.is_a?(Functional)

        [[*(state.input if state.input_declared), *state.layers]]
      end

      # The parameters that would take it: the first ones.
      def wiring_names
        count = @klass < Functional ? 2 : 1
        return positional.first(count) if positional.size >= count
        return [rest] if rest && positional.empty?

        @klass < Functional && (any_keyword? || (ENDS - keywords).empty?) ? ENDS : []
      end

      # The wiring as arguments by name, or nil.
      def place(wiring)
        names = wiring_names
        return if names.empty?

        names == [rest] ? {rest => wiring} : names.zip(wiring).to_h
      end
    end
    private_constant :ModelConstructor
  end
end
