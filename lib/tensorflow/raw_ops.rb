# frozen_string_literal: true

require_relative "dispatch/op_catalog"
require_relative "raw_ops/description"

module TensorFlow
  # Every op of the loaded library, as `RawOps.mat_mul(a:, b:, transpose_a: true)`. Each is defined at first use.
  module RawOps
    extend Native::Dispatch

    # These are ops too, and Kernel's must not answer for them.
    singleton_class.undef_method(:abort, :exit, :print, :select)

    class << self
      # An op's inputs, attrs, defaults and outputs.
      def describe(name)
        Description.new(Dispatch::OpCatalog.find(name) || raise(NotFoundError, "the loaded library has no op #{name}"))
      end

      # With keywords alone, the Send op; otherwise Object#send.
      def send(*arguments, **keywords, &)
        arguments.empty? ? self::Send(**keywords) : super
      end

      # Lists the ops too, for completion and suggestions.
      def methods(...) = super | Dispatch::OpCatalog.method_names
      def singleton_methods(...) = super | Dispatch::OpCatalog.method_names

      private

      def respond_to_missing?(name, _include_private) = !op_named(name).nil?

      def method_missing(name, ...)
        found = op_named(name) or return super
        define_op(name, found)
        public_send(name, ...)
      end

      # Ruby probes for conversions such as to_ary all the time, and that must not load the library.
      def op_named(name) = (Dispatch::OpCatalog.find(name) unless name.match?(/\Ato_(?!bool)|\W/))

      def define_op(name, type)
        inputs = Description.new(type).inputs.map(&:name)
        define_singleton_method(name) do |*given, **keywords|
          absent = lambda do |input|
            raise InvalidArgumentError, "#{type}: #{input}: is required; see RawOps.describe(:#{name})"
          end
          values = given + inputs.drop(given.size).map { |input| keywords.delete(input, &absent) }
          hints = Operation.hints(name: keywords.delete(:name)) if keywords.key?(:name)
          hints ? Dispatch::Scope.current.dispatch(bind_op(type, *values, keywords), hints) : op(type, *values, keywords)
        end
      end
    end
  end
end
