# frozen_string_literal: true

module TensorFlow
  class Model
    # One way to call a model: its inputs and outputs, each a Hash from name to TensorSpec.
    class Signature
      attr_reader :name, :inputs, :outputs

      # @api private
      # `accepted` may be looser than the specs that the model declares.
      def initialize(name, inputs, outputs, defaults: {}, accepted: inputs)
        @name = name
        @inputs, @outputs = [inputs, outputs].map { |specs| Outputs[specs.map { |spec| [spec.name, spec] }].freeze }
        @output_names = @outputs.keys.freeze
        @defaults = defaults
        @accepted = accepted
        freeze
      end

      # @api private
      # A checked tensor for each input, from a Hash or the only input's value.
      def convert(given)
        return [@accepted.first.convert(given)] if @accepted.size == 1 && !given.is_a?(Hash)

        given = @defaults.merge(given.is_a?(Hash) ? by_name(given) : only_input(given))
        values = @accepted.map { |spec| given.fetch(spec.name) { refuse("input #{spec.name.inspect} is missing") } }
        @accepted.zip(values).map { |spec, value| spec.convert(value) }
      end

      # @api private
      def label(tensors) = Outputs[@output_names.zip(tensors)]

      def to_s = "#{name}(#{list(inputs)}) -> {#{list(outputs)}}"
      def inspect = "#<#{self.class} #{self}>"

      private

      def by_name(given)
        named = given.transform_keys(&:to_s)
        named.each_key { |key| refuse("there is no input #{key.inspect}") unless @inputs.key?(key) }
        named.size == given.size ? named : refuse("an input is given both as a String and as a Symbol")
      end

      def only_input(value)
        required = @inputs.keys - @defaults.keys
        required.one? ? {required.first => value} : refuse("the inputs must be a Hash")
      end

      def refuse(problem) = raise(InvalidArgumentError, "#{problem}; #{name} takes #{list(inputs) || "no inputs"}")

      def list(specs)
        specs.map { |key, spec| "#{key}: #{spec.dtype}#{spec.shape || " of any shape"}" }.join(", ") if specs.any?
      end
    end
  end
end
