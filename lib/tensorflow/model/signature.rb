# frozen_string_literal: true

module TensorFlow
  class Model
    # One way to call a model. {Model#signatures} lists them.
    #
    # @example
    #   signature = Tf.load_model("models/churn").signatures[:serving_default]
    #   signature.inputs.keys # => ["amounts", "plan"]
    #   signature.inputs[:amounts].shape # => [nil, 4]
    class Signature
      # What to pass as `signature:` to {Model#predict}.
      attr_reader :name
      # A {TensorSpec} for each input, by name, or a {RaggedTensorSpec} or a {SparseTensorSpec}.
      attr_reader :inputs
      # Such a spec for each output, by name.
      attr_reader :outputs

      # `defaults:` has the tensors of the inputs that may be left out. `accepted:` has the specs
      # that inputs are checked against, which may be looser than those the model declares.
      #
      # @api private
      def initialize(name, inputs, outputs, defaults: {}, accepted: inputs)
        @name = name
        @inputs = Outputs.by_name(inputs)
        @outputs = Outputs.by_name(outputs)
        @names = @inputs.keys.freeze
        @output_names = @outputs.keys.freeze
        @defaults = defaults
        @accepted = accepted
        @dense = (inputs + outputs).all?(TensorSpec)
        freeze
      end

      # A checked tensor for each input, from a Hash or the only input's value. A ragged or a sparse
      # input gives its components.
      #
      # @api private
      def convert(given)
        values = converted(given)
        @dense ? values : Dispatch::Structure.flatten(values)
      end

      # The plain values of each input, from a table of records.
      #
      # @api private
      def columns(table)
        table.require_names(@defaults.empty? ? @names : @names - @defaults.keys)
        specs = @accepted.reject { |spec| @defaults.key?(spec.name) && !table.name?(spec.name) }
        specs.to_h { |spec| [spec.name, table.column(spec)] }
      end

      # The Outputs for an engine's tensors, which come in the order of `outputs`.
      #
      # @api private
      def label(tensors)
        tensors = Dispatch::Structure.pack(@outputs.values, tensors) unless @dense
        Outputs[@output_names.zip(tensors)]
      end

      # Whether none of its inputs and outputs is ragged or sparse.
      #
      # @api private
      def dense? = @dense

      # One line with the name, and the dtype and shape of each input and output.
      def to_s = "#{name}(#{list(inputs)}) -> {#{list(outputs)}}"

      # As {#to_s}, with the class.
      def inspect = "#<#{self.class} #{self}>"

      private

      def converted(given)
        return [@accepted.first.convert(given)] if @accepted.size == 1 && !given.is_a?(Hash)

        named = given.is_a?(Hash) ? with_string_keys(given) : only_input(given)
        is_whole = named.size == @names.size && @names.all? { |name| named.key?(name) }
        named = completed(named) unless is_whole
        @accepted.map { |spec| spec.convert(named[spec.name]) }
      end

      def with_string_keys(given)
        named = given.transform_keys(&:to_s)
        refuse("an input is given both as a String and as a Symbol") if named.size < given.size
        named
      end

      # With the defaults of the inputs that are left out.
      def completed(named)
        unknown = named.keys - @names
        refuse("there is no input #{unknown.first.inspect}") if unknown.any?
        missing = @names - named.keys - @defaults.keys
        refuse("input #{missing.first.inspect} is missing") if missing.any?
        @defaults.merge(named)
      end

      def only_input(value)
        required = @inputs.keys - @defaults.keys
        return {required.first => value} if required.one?

        refuse("the inputs must be a Hash of columns, and records go to predict_records")
      end

      def refuse(problem)
        expected = inputs.empty? ? "no inputs" : list(inputs)
        raise InvalidArgumentError, "#{problem}; #{name} takes #{expected}"
      end

      def list(specs)
        specs.map { |key, spec| "#{key}: #{Dispatch::Composites.describe(spec)}" }.join(", ")
      end
    end
  end
end
