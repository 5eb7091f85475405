# frozen_string_literal: true

require_relative "checks"
require_relative "declaration"

module TensorFlow
  module Keras
    # Turns the arguments of a constructor into checked settings, by its class's declaration.
    class Settings
      # Stands for a required setting that was left out. That is reported only after unknown
      # options, since a misspelt name also leaves its setting out.
      ABSENT = Object.new.freeze

      # How messages name the class.
      def self.title(klass) = klass.name || Tracking::Names.snake_case(klass)

      # The config with the name of its dtype in place of Python's dtype policy.
      def self.plain_dtype(config)
        policy = config["dtype"]
        policy.is_a?(Hash) ? config.merge("dtype" => policy.dig("config", "name")) : config
      end

      def initialize(klass)
        @klass = klass
        @declaration = Declaration.of(klass)
      end

      # In Python any parameter goes by position or by name. This gives the arguments as the
      # built-in `initialize` takes them: the required ones by position, and the others by name.
      #
      # A constructor that takes more than settings, such as a Sequential's layers, gets them as
      # given.
      def arrange(arguments, options)
        required = positional_parameters
        return [arguments, options] unless required.all? { |name| setting?(name) }

        given = by_name(arguments, options)
        [required.map { |name| given.fetch(name, ABSENT) }, given.except(*required)]
      end

      # The value to keep for each setting.
      def checked(given)
        others = given.except(*@declaration.checks.keys, *@declaration.ignored)
        others.each { |name, value| check_fixed(name, value) }
        @declaration.checks.to_h do |name, check|
          value = given.fetch(name, ABSENT)
          raise ArgumentError, "#{title} needs #{name}" if value.equal?(ABSENT)

          [name, Checks.new(@klass, name).apply(check, value)]
        end
      end

      # A config's entries as options. A later Keras adds options, which are harmless while they are
      # off.
      def from_config(config)
        config.transform_keys(&:to_sym).select do |name, value|
          value || setting?(name) || @declaration.fixed.key?(name)
        end
      end

      private

      def title = Settings.title(@klass)
      def setting?(name) = @declaration.checks.key?(name)

      def positional_parameters
        built_in = @klass
        built_in = built_in.superclass until Declaration.built_in?(built_in)
        constructor = built_in.instance_method(:initialize)
        # A program may have prepended a module of its own.
        constructor = constructor.super_method until constructor.owner.is_a?(Class)
        constructor.parameters.filter_map { |kind, name| name if kind in :req | :opt }
      end

      # A keyword overrides a positional argument, unless it is nil.
      def by_name(arguments, options)
        order = @declaration.positional
        if arguments.size > order.size
          raise ArgumentError, "#{title} takes at most #{order.size} arguments by position"
        end

        by_position = order.first(arguments.size).zip(arguments).to_h
        by_position.merge(options) { |_, positional, keyword| keyword.nil? ? positional : keyword }
      end

      def check_fixed(name, value)
        only = @declaration.fixed.fetch(name) do
          known = @declaration.checks.keys.join(", ")
          raise InvalidArgumentError, "#{title} has no option #{name}:; it has #{known}"
        end
        return if same_option?(value, only)

        raise UnimplementedError, "#{title}: only #{name}: #{only.inspect} is implemented, " \
                                  "got #{value.inspect[0, 80]}"
      end

      # Names match in any case, and nil matches false.
      def same_option?(value, only)
        value == only || value.to_s.casecmp?(only.to_s) || (!value && !only)
      end
    end
    private_constant :Settings
  end
end
