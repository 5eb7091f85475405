# frozen_string_literal: true

module Sweep
  # The ways to run a Call.
  module Ways
    ALL = %i[eagerly eagerly eagerly traced traced_with_unknown_sizes].freeze

    class << self
      def eagerly(call) = with_gradient(call, call.tensors)
      def traced(call) = trace(call, &:shape)
      def traced_with_unknown_sizes(call) = trace(call) { |tensor| tensor.shape.map { nil } }

      # As a node of a functional model, which then predicts.
      def in_a_model(call)
        values = []
        inputs = []
        wired = call.map_tensors do |tensor|
          next tensor if tensor.shape.empty?

          values << tensor
          Tf::Keras::Input(tensor.shape.drop(1), dtype: tensor.dtype).tap { inputs << _1 }
        end
        Tf::Keras::Model.new(inputs, wired.run).call(values)
      end

      # A dataset may be endless.
      def read(call) = call.run.then { |rows| [rows.cardinality, rows.inspect, rows.first(5).map { unfolded(_1) }] }

      private

      def unfolded(element)
        leaves(element).map { |leaf| leaf.is_a?(Tf::Data::Dataset) ? leaf.first(5) : leaf }
      end

      def trace(call)
        input_signature = call.tensors.map { |tensor| Tf::TensorSpec.new(yield(tensor), tensor.dtype) }
        function = Tf.function(input_signature:) do |*inputs|
          watched = inputs.dup
          leaves(with_gradient(call.map_tensors { inputs.shift }, watched)).select { tensor?(_1) }
        end
        function.call(*call.tensors)
      end

      def with_gradient(call, inputs)
        tape = Tf::GradientTape.new
        sources = floats(inputs).each { tape.watch(_1) }
        result = tape.record { call.run }
        targets = floats(leaves(result))
        sources += tape.watched_variables
        [result, (tape.gradient(targets, sources) if targets.any? && sources.any?)]
      end

      def leaves(value)
        case value
        when Hash then leaves(value.values)
        when Array then value.flat_map { leaves(_1) }
        when Tf::RaggedTensor, Tf::SparseTensor then value.components
        else [value]
        end
      end

      def floats(values) = values.select { tensor?(_1) && _1.dtype.match?(/float|double|half/) }
      def tensor?(value) = value.is_a?(Tf::Tensor) || value.is_a?(Tf::SymbolicTensor)
    end
  end
end
