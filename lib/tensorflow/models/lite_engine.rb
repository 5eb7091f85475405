# frozen_string_literal: true

require_relative "../lite"

module TensorFlow
  # A .tflite file behind `predict`. A runner serves one call at a time, so each concurrent caller gets its own.
  class LiteEngine
    def initialize(path)
      @source = Lite.const_get(:Source).new(path, nil)
      @process = Process.pid
      @idle = [@source.compile]
      @indices = @source.class.signatures(@idle.first).to_h { |found| [signature_for(found), found.index] }
    end

    def signatures = @indices.keys

    def run(signature, tensors)
      rows = tensors.first&.shape&.first
      return run_once(signature, tensors) if tensors.all? { _1.shape.first == 1 } || !one_row?(signature.inputs.values, signature.outputs.values)
      raise InvalidArgumentError, "the inputs need one batch size of at least 1, got #{tensors.map(&:shape)}" unless rows.positive? && tensors.all? { _1.shape.first == rows }

      Array.new(rows) { |row| run_once(signature, tensors.map { _1[row..row] }) }.transpose.map { |parts| Tf.concat(parts, 0) }
    end

    def close
      @source = nil
      @idle.pop.close while @idle.any?
    end

    private

    # Such a model often has the 1 built into its ops too, so a batch goes through it row by row.
    def one_row?(inputs, outputs) = inputs.any? && (inputs + outputs).all? { |spec| spec.shape.size > 0 && spec.shape.first == 1 }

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
      outputs = runner.run(@indices.fetch(signature), tensors)
    ensure
      outputs && @source ? @idle.push(runner) : runner&.close
    end

    def take
      unless @process == Process.pid
        @idle = []
        @process = Process.pid
      end
      @idle.pop || @source&.compile or raise FailedPreconditionError, "this model is closed"
    end
  end
  private_constant :LiteEngine
end
