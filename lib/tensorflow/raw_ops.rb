# frozen_string_literal: true

require_relative "dispatch/op_catalog"
require_relative "raw_ops/description"

module TensorFlow
  # Every op of the loaded library as a method, in snake case or under TensorFlow's own name. They
  # are defined at first use, so they are not listed here: `describe` is their reference.
  #
  # Inputs go by position or by keyword, and attrs by keyword. Attrs that follow from the inputs are
  # filled in. An op returns nil, a tensor or an Array, by its outputs.
  #
  # @example
  #   Tf::RawOps.mat_mul(a: [[1, 2]], b: [[3, 4]], transpose_b: true) # => [[11]]
  #   Tf::RawOps.Unique([5, 5, 7])                                    # => [[5, 7], [0, 0, 1]]
  module RawOps
    extend Native::Dispatch

    # These are ops too, and Kernel's must not answer for them.
    singleton_class.undef_method(:abort, :exit, :print, :select)

    class << self
      # The Description of an op: its inputs, attrs, defaults and outputs, which IRB prints. An
      # unknown name raises NotFoundError.
      #
      # @example
      #   Tf::RawOps.describe(:mat_mul).inputs.map(&:name) # => [:a, :b]
      def describe(name)
        type = Dispatch::OpCatalog.find(name)
        raise NotFoundError, "the loaded library has no op #{name}" unless type

        Description.new(type)
      end

      # With keywords alone, runs the op named Send. Otherwise it is Ruby's `Object#send`.
      def send(*arguments, **keywords, &)
        arguments.empty? ? self::Send(**keywords) : super
      end

      # As Ruby's, with the name of every op too, for completion and suggestions. This loads the
      # library.
      def methods(...) = super | Dispatch::OpCatalog.method_names

      # As Ruby's, with the name of every op too. This loads the library.
      def singleton_methods(...) = super | Dispatch::OpCatalog.method_names

      private

      def respond_to_missing?(name, _include_private) = !op_named(name).nil?

      def method_missing(name, ...)
        type = op_named(name)
        return super unless type

        # A Method that was taken before the op's first call comes here on every call.
        define_op(name, type) unless singleton_class.method_defined?(name)
        public_send(name, ...)
      end

      # Ruby keeps probing for conversions such as `to_ary`, and that must not load the library.
      # ToBool is the one op with such a name.
      def op_named(name)
        Dispatch::OpCatalog.find(name) unless name.match?(/\Ato_(?!bool)|\W/)
      end

      def define_op(name, type)
        inputs = Description.new(type).inputs.map(&:name)
        define_singleton_method(name) do |*given, **keywords|
          by_keyword = inputs.drop(given.size).map do |input|
            keywords.delete(input) { missing_input!(name, type, input) }
          end
          run_op(type, given + by_keyword, keywords)
        end
      end

      def missing_input!(name, type, input)
        raise InvalidArgumentError, "#{type}: #{input}: is required; see RawOps.describe(:#{name})"
      end

      # Each keyword is an attr, except `name:`, which names the op's node in a graph.
      def run_op(type, inputs, keywords)
        hints = Operation.hints(name: keywords.delete(:name)) if keywords.key?(:name)
        return op(type, *inputs, keywords) unless hints

        Dispatch::Scope.current.dispatch(bind_op(type, *inputs, keywords), hints)
      end
    end
  end
end
