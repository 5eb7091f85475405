# frozen_string_literal: true

require_relative "engine"
require_relative "lite_runners"
require_relative "lite_source"

module TensorFlow
  module Serving
    # A .tflite file. Every run starts from the model's first state.
    class LiteEngine < Engine
      OPTIONS = %i[device precision].freeze

      def initialize(path, device: nil, precision: nil)
        super()
        source = LiteSource.new(path, nil, device:, precision:)
        @runners = LiteRunners.new(source)
        @keeps_state = source.keeps_state?
        @indices = {}.compare_by_identity
        @one_row_only = {}.compare_by_identity
        @signatures = source.signatures.map { |stored| add_signature(stored) }
      end

      def run(signature, given)
        tensors = signature.convert(given)
        by_row = @one_row_only[signature] && tensors.any? { |tensor| tensor.shape.first != 1 }
        signature.label(by_row ? run_each_row(signature, tensors) : run_once(signature, tensors))
      end

      def close = @runners.close
      def optimized?(_signature) = true

      private

      def tracing_obstacle = "it is a Lite model"

      def add_signature(stored)
        inputs = specs(stored.inputs)
        one_row_only = one_row_only?(stored)
        accepted = one_row_only ? inputs.map { |spec| spec.with_batch(nil) } : inputs
        signature = Model::Signature.new(stored.key, inputs, specs(stored.outputs), accepted:)
        @indices[signature] = stored.index
        @one_row_only[signature] = one_row_only
        signature
      end

      def specs(slots)
        slots.map { |slot| TensorSpec.new(slot.shape_signature, slot.dtype, name: slot.key) }
      end

      # A model made for batches of 1 often has that number built into its ops too, so it cannot be
      # resized. A larger batch goes through it row by row.
      def one_row_only?(stored)
        slots = stored.inputs + stored.outputs
        stored.inputs.any? && slots.all? { |slot| slot.shape_signature.first == 1 }
      end

      def run_each_row(signature, tensors)
        check_batch_size(tensors)
        rows = tensors.map { |tensor| Dispatch::PlainBytes.rows(tensor) }.transpose
        results = rows.map { |row| run_once(signature, row) }
        results.transpose.map { |parts| Dispatch::PlainBytes.concat(parts) }
      end

      def check_batch_size(tensors)
        rows, *others = tensors.map { |tensor| tensor.shape.first }
        return if rows.positive? && others.all?(rows)

        raise InvalidArgumentError,
              "the inputs need one batch size of at least 1, got #{tensors.map(&:shape)}"
      end

      def run_once(signature, tensors)
        @runners.use do |runner|
          runner.reset_state_tensors if @keeps_state
          runner.run(@indices[signature], tensors)
        end
      end
    end
  end
end
