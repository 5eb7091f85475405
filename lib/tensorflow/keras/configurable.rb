# frozen_string_literal: true

module TensorFlow
  module Keras
    # Declares a class's settings once, for its constructor, its readers and its Keras config.
    module Configurable
      REQUIRED = Object.new.freeze

      # The declarations.
      module Declarations
        # @api private
        def declared
          @declared ||= if superclass.respond_to?(:declared)
                          superclass.declared.transform_values(&:dup)
                        else
                          {defaults: {}, fixed: {}, ignored: [], order: []}
                        end
        end

        # The inverse of `get_config`.
        def from_config(config)
          known = [*declared[:defaults].keys, *declared[:fixed].keys]
          # A later Keras adds options, which are harmless while they are off.
          new(**config.transform_keys(&:to_sym).select { |name, value| value || known.include?(name) })
        end

        private

        # Each may also be given by position, in this order.
        def settings(*required, **defaults)
          keyword_settings(**required.to_h { |name| [name, REQUIRED] }, **defaults)
          declared[:order] |= required + defaults.keys
        end

        def keyword_settings(**defaults)
          defaults.each_key { |name| define_method(name) { own_settings[name] } unless method_defined?(name) }
          declared[:defaults].merge!(defaults)
        end

        # Keras options that work here only at their default, and those that change nothing here.
        def fixed(**values) = declared[:fixed].merge!(values)
        def ignored(*names) = declared[:ignored].concat(names)
      end

      def self.included(base) = base.extend(Declarations)
      private_class_method :included

      # Plain values, as in a .keras file.
      def get_config = own_settings.to_h { |name, value| [name.name, Catalog.dump(value)] }

      private

      def own_settings = @settings

      def own_settings=(values)
        @settings = values
      end

      def configure(arguments, options)
        defaults, fixed = self.class.declared.values_at(:defaults, :fixed)
        given = given_settings(arguments, options)
        given.except(*defaults.keys).each { |name, value| check_option(name, value, fixed) }
        self.own_settings = defaults.to_h do |name, default|
          value = given.fetch(name, default)
          value.equal?(REQUIRED) ? raise(ArgumentError, "#{title} needs #{name}") : [name, setting(name, value)]
        end
      end

      # A keyword overrides a positional argument, unless it is nil.
      def given_settings(arguments, options)
        order, ignored = self.class.declared.values_at(:order, :ignored)
        most = order.size
        raise ArgumentError, "#{title} takes at most #{most} arguments by position" if arguments.size > most

        by_position = order.first(arguments.size).zip(arguments).to_h
        by_position.merge(options.except(*ignored)) { |_, positional, keyword| keyword.nil? ? positional : keyword }
      end

      def check_option(name, value, fixed)
        unless fixed.key?(name)
          known = self.class.declared[:defaults].keys.join(", ")
          raise InvalidArgumentError, "#{title} has no option #{name}:; it has #{known}"
        end
        return if value.to_s.casecmp?(fixed[name].to_s) || value == fixed[name] || (!value && !fixed[name])

        raise UnimplementedError,
              "#{title}: only #{name}: #{fixed[name].inspect} is implemented, got #{value.inspect[0, 80]}"
      end

      # A class checks or converts its settings here.
      def setting(_name, value) = value

      def title = self.class.name || Tracking::Tree.snake_case(self.class)

      def number(name, value, range = (-Float::INFINITY..Float::INFINITY))
        value.is_a?(Numeric) && value.real? && range.cover?(value) ? value : refuse(name, value, "a number in #{range}")
      end

      def count(name, value)
        value.is_a?(Integer) && value.positive? ? value : refuse(name, value, "a positive Integer")
      end

      def choice(name, value, *choices)
        choices.find { |one| one.casecmp?(value.to_s) } || refuse(name, value, "one of #{choices.join(", ")}")
      end

      def refuse(name, value, wanted)
        raise InvalidArgumentError, "#{title}: #{name} must be #{wanted}, got #{value.inspect[0, 80]}"
      end
    end
    private_constant :Configurable
  end
end
