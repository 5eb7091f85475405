# frozen_string_literal: true

require_relative "arranged_arguments"

module TensorFlow
  module Keras
    # The `initialize` that a program has written for a subclass. A config has its arguments under
    # the names of its parameters.
    class Constructor
      # What a config of a Sequential or a functional model says of the layers within it.
      WIRING = %i[layers input_layers output_layers build_input_shape].freeze

      class << self
        # nil if the class takes what its built-in superclass does.
        def of(klass)
          return if Declaration.built_in?(klass)

          method = klass.instance_method(:initialize)
          return if method.owner == ArrangedArguments

          constructor = new(klass, method)
          constructor unless constructor.takes_wiring?
        end

        # Whether a Sequential or a functional model of this class makes its layers itself.
        def makes_layers?(klass, config)
          constructor = of(klass)
          constructor && (!config.key?("layers") || constructor.missing(config).empty?)
        end
      end

      def initialize(klass, method)
        @klass = klass
        @method = method
      end

      # Whether the gem has to store its arguments, since no `get_config` was written for it.
      def without_config?
        ancestors = @klass.ancestors
        ancestors.index(@method.owner) < ancestors.index(@klass.instance_method(:get_config).owner)
      end

      # Whether it hands a model's layers, or its inputs and outputs, on to `super`.
      def takes_wiring?
        return false unless @klass < Sequential || @klass < Functional

        takes_name = names(:keyrest).any? || keywords.include?(:name)
        passes_on = names(:rest).any? || positional == %i[inputs outputs]
        takes_name && passes_on && (keywords - %i[name trainable]).empty?
      end

      # The arguments of a call by name, or nil if some have no name.
      def by_name(arguments, options)
        # Ruby hands such a method the keywords as one Hash.
        return by_name([*arguments, options], {}) if options.any? && !takes_keywords?

        optional = names(:opt).first([arguments.size - names(:req).size, 0].max)
        filled = positional & (names(:req) + optional)
        return unless filled.size == arguments.size && (filled + options.keys).all?(Symbol)

        filled.zip(arguments).to_h.merge(options)
      end

      # The required parameters that the config lacks.
      def missing(config) = names(:req, :keyreq) - config.keys.map(&:to_sym)

      def make(config)
        given = Saving::CustomObject.revive(wanted(config))
        filled = filled_positions(given)
        options = given.except(*filled)
        taken = names(:keyrest).any? ? options : options.slice(*keywords)
        object = @klass.new(*given.values_at(*filled), **taken)
        rename_and_freeze(object, given)
        check_untaken(object, options.except(*taken.keys, :name, :trainable))
        object
      end

      private

      def names(*kinds)
        @method.parameters.select { |kind, _| kinds.include?(kind) }.map { |_, name| name || true }
      end

      def positional = names(:req, :opt)
      def keywords = names(:keyreq, :key)
      def takes_keywords? = names(:keyreq, :key, :keyrest).any?

      def wanted(config)
        config = Settings.plain_dtype(config).transform_keys(&:to_sym)
        named = config.slice(*names_in_subclasses)
        config = config.except(*WIRING) if @klass < Sequential || @klass < Functional
        config = config.except(:dtype) if config[:dtype] == "float32"
        # A later Keras adds options to a class such as Dense, and none to a base such as Layer.
        may_have_grown = Declaration.of(@klass).positional.any?
        (may_have_grown ? Settings.new(@klass).from_config(config) : config).merge(named)
      end

      # It may hand options on to the constructor of another subclass.
      def names_in_subclasses
        methods = Enumerator.produce(@method, &:super_method)
        own = methods.take_while { |method| method.owner != ArrangedArguments }
        own.flat_map(&:parameters).filter_map do |kind, name|
          name if kind in :req | :opt | :keyreq | :key
        end
      end

      def filled_positions(given)
        last = names(:opt).rindex { |name| given.key?(name) }
        filled = positional & (names(:req) + names(:opt).first(last ? last + 1 : 0))
        absent, = (filled | missing(given)) - given.keys
        return filled unless absent

        Backend.invalid!("#{@klass}#initialize needs #{absent}, and its config has only " \
                         "#{given.keys.join(", ")}; use those names, or define from_config")
      end

      # A constructor need not take these two.
      def rename_and_freeze(object, given)
        state = State.find(object)
        return unless state&.settings&.key?(:name)

        state.name = state.settings[:name] = given[:name].to_s if given[:name]
        state.settings[:trainable] = given[:trainable] != false if layer_flag?(object, given)
      end

      def layer_flag?(object, given) = object.is_a?(Layer) && given.key?(:trainable)

      # What it does not take is fine if it has come out the same.
      def check_untaken(object, untaken)
        return if untaken.empty?

        made = object.get_config.transform_keys(&:to_sym)
        name, = untaken.find { |key, value| !made.key?(key) || !same?(made[key], value) }
        return unless name

        Backend.invalid!("#{@klass}#initialize does not take the #{name} of its config; " \
                         "add that parameter, or define from_config")
      end

      # A layer that it has made itself has another name, and is checked by its weights.
      def same?(made, stored)
        Dispatch::Structure.flatten(stored).any?(Layer) || plain(made) == plain(stored)
      end

      def plain(value) = Catalog.dump(Saving::CustomObject.revive(value))
    end
    private_constant :Constructor
  end
end
