# frozen_string_literal: true

require_relative "model/answers"
require_relative "model/signature"
require_relative "model/outputs"
require_relative "model/saved_function"

module TensorFlow
  # A trained model of any format, from {TensorFlow.load_model}. Any number of threads may share it,
  # and it works in a forked child.
  #
  # @example
  #   model = Tf.load_model("models/churn")
  #   model.signatures.keys # => ["serving_default", "total"]
  class Model
    DEFAULT_SIGNATURE = "serving_default"
    private_constant :DEFAULT_SIGNATURE

    # The real path of the file or folder that was loaded.
    attr_reader :path
    # Each way to call the model: a Hash from name to {Signature}.
    attr_reader :signatures

    # @api private
    def initialize(path, engine)
      @path = path
      @engine = engine
      @signatures = Outputs.by_name(engine.signatures.sort_by(&:name))
      @default = choose_default(@signatures.values)
    end

    # A {TensorSpec} for each input of the default signature, by name. The default is
    # `serving_default`, or the only signature.
    def inputs = default_signature.inputs

    # A {TensorSpec} for each output of the default signature, by name.
    def outputs = default_signature.outputs

    # Runs the model, and gives its {Outputs}. The inputs are a Hash or keywords, or the bare value
    # if only one is needed. Each is converted to the dtype that the model takes, and its shape is
    # checked. `signature:` picks one of {#signatures} other than the default.
    #
    # @example
    #   model = Tf.load_model("models/churn")
    #   model.predict(amounts: [[1, 2, 3, 4]], plan: [1])[:churn] # => [30.0]
    #   model.predict([1, 2, 3], signature: :total) # => {"total" => 6.0}
    def predict(inputs = nil, signature: nil, **named)
      engine = open_engine
      chosen = signature_named(signature)
      unless inputs.nil? || named.empty?
        raise InvalidArgumentError, "give the inputs in one Hash, or all as keywords"
      end

      inputs = named if inputs.nil?
      in_scope = Thread.current[Dispatch::Scope::KEY]
      in_scope ? engine.run_in_scope(chosen, inputs) : engine.run(chosen, inputs)
    end

    # Runs the model on records, and gives {Outputs} of plain Ruby values for each. The records
    # are Hashes, Structs or an Active Record relation, with a key for each input; other keys are
    # passed over. A `nil` goes in as NaN or "", which a Keras::FeatureSpace fills in.
    #
    # @example
    #   model = Tf.load_model("models/churn")
    #   model.predict_records([{amounts: [1, 2, 3, 4], plan: 1}]).first[:churn] # => 30.0
    def predict_records(records, signature: nil)
      Loading.library(File.expand_path("dispatch/records", __dir__))
      chosen = signature_named(signature)
      answers = []
      records = Dispatch::Records::Relation.settle(records)
      Dispatch::Records.each_table(records, Answers::BATCH, partial: true) do |table|
        inputs = chosen.columns(table)
        answers.concat(Answers.of(predict(inputs, signature:), table, inputs.keys))
      end
      answers
    end

    # Whether the default signature, or the one that is named, runs on LiteRT: in a `.tflite` file,
    # or through `optimize:` of {TensorFlow.load_model}. If not, {#inspect} says why.
    #
    # @example
    #   Tf.load_model("models/churn").optimized? # => false
    def optimized?(signature: nil)
      engine = open_engine
      asked = signature || @default ? [signature_named(signature)] : @signatures.values
      asked.any? { |own| engine.optimized?(own) }
    end

    # The {Variable}s of a TensorFlow 2 SavedModel or a Keras model. Its predictions follow what is
    # assigned to them.
    #
    # @example
    #   model = Tf.load_model("models/churn")
    #   model.variables.map(&:shape) # => [[4, 1]]
    def variables = open_engine.restored.variables

    # Those of {#variables} that training updates.
    def trainable_variables = open_engine.restored.trainable_variables

    # Calls the object that was saved, with the arguments that it took in Python: see
    # {SavedFunction#call}. That is its `__call__`, or else the only one of {#functions}. For a
    # Keras file it is the model's own `call`.
    #
    # @example
    #   model = Tf.load_model("models/scaler")
    #   model.call([[1, 2]])                 # => [[2.0, 6.0]]
    #   model.call([[1, 2]], training: true) # => [[3.0, 7.0]]
    def call(*arguments, **keywords) = open_engine.callable.call(*arguments, **keywords)

    # The functions of the root object of a TensorFlow 2 SavedModel: a Hash from name to
    # {SavedFunction}. Other models have none.
    #
    # @example
    #   Tf.load_model("models/scaler").functions.keys # => ["__call__", "scale"]
    def functions = open_engine.functions

    # Lets go of the model, once the predictions that are running have ended. Its variables are
    # ordinary objects, which the next garbage collection frees unless you hold them.
    #
    # @example
    #   model = Tf.load_model("models/churn")
    #   model.close
    #   model.predict # raises Tf::FailedPreconditionError
    def close
      engine = @engine
      @engine = nil
      engine&.close
      nil
    end

    # Whether {#close} has been called.
    def closed? = @engine.nil?

    # Shows the path, each signature and each function, and what became of `optimize:`.
    def inspect
      traces = (@engine&.functions || {}).values.flat_map { _1.to_s.lines(chomp: true) }
      lines = ["#{self.class} #{@path}#{" closed" if closed?}", *signature_lines]
      lines.concat(traces.map { |trace| "function #{trace}" })
      "#<#{lines.join("\n  ")}>"
    end
    # The same as {#inspect}.
    alias to_s inspect

    # Whether this process cannot use the model, since it is closed or its files have changed.
    #
    # @api private
    def needs_reload?
      engine = @engine
      engine.nil? || engine.needs_reload?
    end

    # For nil, the default.
    #
    # @api private
    def signature_named(name) = name ? find_signature(name) : default_signature

    private

    def signature_lines
      @signatures.values.flat_map { |own| [own, *@engine&.remark(own)&.then { "  #{_1}" }] }
    end

    def open_engine = @engine || raise(FailedPreconditionError, "this model is closed")
    def default_signature = @default || find_signature(DEFAULT_SIGNATURE)

    # The only dense one goes first, since the first release saw no others.
    def choose_default(all)
      only = [all.select(&:dense?), all].find(&:one?)
      only ? only.first : @signatures[DEFAULT_SIGNATURE]
    end

    def find_signature(name)
      found = @signatures[name]
      return found if found
      raise NotFoundError, "the model has no signatures; use its call" if @signatures.empty?

      raise NotFoundError, "the model has no signature #{name.inspect}; " \
                           "pass signature: as one of #{@signatures.keys}"
    end
  end
end
