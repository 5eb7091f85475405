# frozen_string_literal: true

require_relative "model/signature"
require_relative "model/outputs"

module TensorFlow
  # A trained model of any format, from `Tf.load_model`. Any number of threads may share it, and it survives a fork.
  class Model
    DEFAULT_SIGNATURE = "serving_default"
    private_constant :DEFAULT_SIGNATURE

    # The file or folder that was loaded.
    attr_reader :path
    # Each way to call it, by name.
    attr_reader :signatures

    # @api private
    def initialize(path, engine)
      @path = path
      @engine = engine
      @signatures = Outputs[engine.signatures.sort_by(&:name).map { |signature| [signature.name, signature] }].freeze
      @default = @signatures.one? ? @signatures.values.first : @signatures[DEFAULT_SIGNATURE]
    end

    # The default signature's specs, by name.
    def inputs = find_signature(nil).inputs
    def outputs = find_signature(nil).outputs

    # Takes a Hash or keywords, or the bare value if there is one input. Returns a Hash of tensors.
    def predict(inputs = nil, signature: nil, **named)
      engine = @engine or raise FailedPreconditionError, "this model is closed"
      chosen = (@default unless signature) || find_signature(signature)
      raise InvalidArgumentError, "give the inputs in one Hash, or all as keywords" unless inputs.nil? || named.empty?

      engine.run(chosen, inputs.nil? ? named : inputs)
    end

    # Frees it now, or when the predictions that are running have ended. The garbage collector does the same.
    def close
      engine = @engine
      @engine = nil
      engine&.close
      nil
    end

    def closed? = @engine.nil?

    def inspect = ["#<#{self.class} #{@path}#{" closed" if closed?}", *@signatures.values].join("\n  ").concat(">")
    alias to_s inspect

    # @api private
    # Whether this process would have to read files again that have since changed.
    def stranded? = @engine.respond_to?(:stranded?) && @engine.stranded?

    private

    def find_signature(name)
      found = name ? @signatures[name] : @default
      found or raise NotFoundError, "the model has no signature #{(name || DEFAULT_SIGNATURE).inspect}; " \
                                    "pass signature: as one of #{@signatures.keys}"
    end
  end
end
