# frozen_string_literal: true

require_relative "../lite"

module TensorFlow
  # A .tflite file behind `predict`. A runner serves one call at a time, so each concurrent caller gets its own.
  class LiteEngine
    def initialize(path)
      @source = Lite.const_get(:Source).new(path, nil)
      @idle = [@source.compile]
      @indices = @source.class.signatures(@idle.first).to_h { |found| [signature_for(found), found.index] }
      @indices.compare_by_identity
    end

    def signatures = @indices.keys

    # The shapes of a runner's last run have been checked, so values that repeat them skip the checks.
    def run(signature, given)
      @idle[-1]&.repeat(@indices[signature], given, signature.output_names, Model::Outputs) ||
        signature.label(run_tensors(signature, signature.convert(given)))
    end

    def close
      @source = nil
      @idle.pop.close while @idle.any?
    end

    private

    def run_tensors(signature, tensors)
      single = tensors.all? { |tensor| tensor.shape.first == 1 }
      return run_once(signature, tensors) if single || !one_row?(signature.inputs.values, signature.outputs.values)

      results = Array.new(batch_size(tensors)) { |row| run_once(signature, tensors.map { |tensor| tensor[row..row] }) }
      results.transpose.map { |parts| Tf.concat(parts, 0) }
    end

    # Such a model often has the 1 built into its ops too, so a batch goes through it row by row.
    def one_row?(inputs, outputs) = inputs.any? && (inputs + outputs).all? { |spec| spec.shape.first == 1 }

    def batch_size(tensors)
      rows, *others = tensors.map { |tensor| tensor.shape.first }
      return rows if rows.positive? && others.all?(rows)

      raise InvalidArgumentError, "the inputs need one batch size of at least 1, got #{tensors.map(&:shape)}"
    end

    def signature_for(found)
      inputs, outputs = [found.inputs, found.outputs].map do |slots|
        slots.map { |slot| TensorSpec.new(slot.shape_signature, slot.dtype, name: slot.key) }
      end
      accepted = one_row?(inputs, outputs) ? inputs.map { |spec| spec.with_batch(nil) } : inputs
      Model::Signature.new(found.key, inputs, outputs, accepted:)
    end

    # A runner that has failed may be half resized, so it is not used again.
    def run_once(signature, tensors)
      runner = take
      outputs = runner.run(@indices[signature], tensors)
    ensure
      outputs && @source ? @idle.push(runner) : runner&.close
    end

    def take
      runner = @idle.pop
      runner = @idle.pop while runner&.inherited?
      runner || @source&.compile or raise FailedPreconditionError, "this model is closed"
    end
  end
  private_constant :LiteEngine
end
