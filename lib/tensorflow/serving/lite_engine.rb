# frozen_string_literal: true

require_relative "lite_source"

module TensorFlow
  module Serving
    # A .tflite file behind `predict`. A runner serves one call at a time, so each concurrent caller gets its own.
    # Every run starts from the model's first state.
    class LiteEngine
      def initialize(path)
        @source = LiteSource.new(path, nil)
        @idle = [@source.compile]
        @indices = @source.signatures.to_h { |found| [signature_for(found), found.index] }.compare_by_identity
        @row_by_row = @indices.transform_values { |index| one_row?(@source.signatures[index]) }
        @keeps_state = @source.keeps_state?
        @reusable = !@source.writes_resources?
      end

      def signatures = @indices.keys

      def run(signature, given)
        tensors = signature.convert(given)
        batched = @row_by_row[signature] && tensors.any? { |tensor| tensor.shape.first != 1 }
        signature.label(batched ? run_rows(signature, tensors) : run_once(signature, tensors))
      end

      def close
        @source = nil
        @idle.pop&.close until @idle.empty?
      end

      private

      def run_rows(signature, tensors)
        results = Array.new(batch_size(tensors)) { |row| run_once(signature, tensors.map { |tensor| tensor[row..row] }) }
        results.transpose.map { |parts| Tf.concat(parts, 0) }
      end

      # Such a model often has the 1 built into its ops too, so a batch goes through it row by row.
      def one_row?(found)
        found.inputs.any? && (found.inputs + found.outputs).all? { |slot| slot.shape_signature.first == 1 }
      end

      def batch_size(tensors)
        rows, *others = tensors.map { |tensor| tensor.shape.first }
        return rows if rows.positive? && others.all?(rows)

        raise InvalidArgumentError, "the inputs need one batch size of at least 1, got #{tensors.map(&:shape)}"
      end

      def signature_for(found)
        inputs, outputs = [found.inputs, found.outputs].map do |slots|
          slots.map { |slot| TensorSpec.new(slot.shape_signature, slot.dtype, name: slot.key) }
        end
        accepted = one_row?(found) ? inputs.map { |spec| spec.with_batch(nil) } : inputs
        Model::Signature.new(found.key, inputs, outputs, accepted:)
      end

      # A runner that has failed is not used again.
      def run_once(signature, tensors)
        runner = take
        runner.reset_state_tensors if @keeps_state
        outputs = runner.run(@indices[signature], tensors)
      ensure
        outputs && @reusable && @source ? @idle.push(runner) : runner&.close
      end

      def take
        runner = @idle.pop
        runner = @idle.pop while runner&.inherited?
        runner || @source&.compile or raise FailedPreconditionError, "this model is closed"
      end
    end
  end
end
