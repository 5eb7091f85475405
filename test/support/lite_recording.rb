# frozen_string_literal: true

require "json"

# A Lite model with the calls that test/oracle/record_lite.py recorded from Python's interpreter.
class LiteRecording
  def self.in(folder) = Dir.glob("*.tflite", base: folder).map { |name| new(File.join(folder, name)) }

  attr_reader :path

  def initialize(path)
    @path = path
  end

  def name = File.basename(@path, ".tflite")
  def calls = @calls ||= JSON.parse(File.read(@path.sub(/tflite\z/, "json")))

  # Yields a label, Python's outputs and ours for each call, first through `predict` and then through an Interpreter.
  # Where a call is refused, its outputs are nil.
  def each_result(**options)
    model = Tf.load_model(@path, **options)
    interpreter = Tf::Lite::Interpreter.new(@path, threads: 1, **options)
    calls.each_with_index do |call, index|
      inputs = tensors(call["inputs"])
      yield "#{name}, predict #{index}", tensors(call["fresh"]), predict(model, inputs)
      yield "#{name}, invoke #{index}", tensors(call.fetch("kept", call["fresh"])), invoke(interpreter, inputs)
    end
  ensure
    [model, interpreter].compact.each(&:close)
  end

  private

  def tensors(stored)
    stored&.map { |one| Tf::Tensor.from_binary(one["bytes"].unpack1("m"), dtype: one["dtype"], shape: one["shape"]) }
  end

  def predict(model, inputs)
    model.predict(model.inputs.keys.zip(inputs).to_h).values
  rescue Tf::InvalidArgumentError
    nil
  end

  def invoke(interpreter, inputs)
    inputs.each_with_index do |input, index|
      interpreter.resize_input(index, input.shape).input_tensors[index].write(input)
    end
    interpreter.invoke.output_tensors.map(&:read)
  rescue Tf::InvalidArgumentError
    nil
  end
end
