# frozen_string_literal: true

require_relative "arranged_arguments"
require_relative "parameters"

module TensorFlow
  module Keras
    # The `initialize` that a program has written for a subclass. A config has its arguments under
    # the names of its parameters, which are Strings here.
    class Constructor
      class << self
        # nil if the class takes what its built-in superclass does, or no file can hold it.
        def of(klass)
          return if Declaration.built_in?(klass) || !Registry.storable?(klass)

          method = klass.instance_method(:initialize)
          return if method.owner == ArrangedArguments

          is_model = klass < Sequential || klass < Functional
          (is_model ? ModelConstructor : Constructor).new(klass, method)
        end

        # The same, but nil unless the class is registered. Only then does its config follow its
        # constructor; that of any other class has the settings of its built-in superclass.
        def registered(klass) = (of(klass) if Registry.knows?(klass))
      end

      def initialize(klass, method)
        @klass = klass
        @method = method
      end

      def parameter_names = [*positional, *rest, *keywords]

      # The arguments of a call by name, or nil if some have no name. `*rest` has an Array.
      def by_name(arguments, options)
        # Ruby hands such a method the keywords as one Hash.
        return by_name([*arguments, options], {}) if options.any? && !takes_keywords?

        optional = names(:opt).first([arguments.size - names(:req).size, 0].max)
        filled = positional & (names(:req) + optional)
        values = arguments.dup
        if rest && values.size > filled.size
          values.insert(rest_index, values.slice!(rest_index, values.size - filled.size))
          filled.insert(rest_index, rest)
        end
        return unless filled.size == values.size && filled.all? && options.keys.all?(Symbol)

        filled.zip(values).to_h.merge(options.transform_keys(&:name))
      end

      def make(config) = construct(revived(config))

      private

      def names(*kinds) = Parameters.names(@method, *kinds).map { |name| name&.name }
      def positional = names(:req, :opt)
      def keywords = names(:keyreq, :key)
      def any_keyword? = !names(:keyrest).empty?
      def takes_keywords? = any_keyword? || keywords.any?

      # The name of its `*rest`, or nil if it has none.
      def rest = names(:rest).map { |name| (name in nil | "*") ? "arguments" : name }.first
      def rest_index = @method.parameters.index { |kind, _| kind == :rest }

      def construct(given)
        filled = filled_positions(given)
        arguments = given.values_at(*filled)
        arguments.insert(rest_index, *given[rest]) if given[rest]
        options = given.except(*filled, rest)
        taken = any_keyword? ? options : options.slice(*keywords)
        object = @klass.new(*arguments, **taken.transform_keys(&:to_sym))
        rename_and_freeze(object, given)
        check_untaken(object, options.except(*taken.keys, "name", "trainable"))
        object
      end

      def revived(config)
        config = Settings.plain_dtype(config).transform_keys(&:to_s)
        named = config.slice(*names_in_subclasses)
        config = config.except("dtype") if config["dtype"] == "float32"
        # A later Keras adds options to a class such as Dense, and none to a base such as Layer.
        may_have_grown = Declaration.of(@klass).positional.any?
        config = Settings.new(@klass).from_config(config).transform_keys(&:name) if may_have_grown
        Saving::CustomObject.revive(config.merge(named))
      end

      # It may hand options on to the constructor of another subclass.
      def names_in_subclasses
        methods = Enumerator.produce(@method, &:super_method)
        own = methods.take_while { |method| method.owner != ArrangedArguments }
        own.flat_map { |method| Parameters.names(method, :req, :opt, :keyreq, :key) }.map(&:to_s)
      end

      def filled_positions(given)
        last = names(:opt).rindex { |name| given.key?(name) || given[rest] }
        filled = positional & (names(:req) + names(:opt).first(last ? last + 1 : 0))
        absent, = (filled | names(:keyreq)) - given.keys
        return filled unless absent

        Backend.invalid!("#{@klass}#initialize needs #{absent}, and its config has only " \
                         "#{given.keys.join(", ")}; use those names, or define from_config")
      end

      # A constructor need not take these two.
      def rename_and_freeze(object, given)
        state = State.find(object)
        return unless state&.settings&.key?(:name)

        state.name = state.settings[:name] = given["name"].to_s if given["name"]
        state.settings[:trainable] = given["trainable"] != false if layer_flag?(object, given)
      end

      def layer_flag?(object, given) = object.is_a?(Layer) && given.key?("trainable")

      # What it does not take is fine if it has come out the same.
      def check_untaken(object, untaken)
        return if untaken.empty?

        made = object.get_config.transform_keys(&:to_s)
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
