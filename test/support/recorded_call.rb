# frozen_string_literal: true

require "json"

# One line of fixtures/python_calls.jsonl, which `rake oracle` records from Python TensorFlow.
class RecordedCall
  NAMESPACES = {"nn" => :NN, "io" => :IO}.freeze
  INEXACT = %i[half float double complex64 complex128].freeze

  def self.all
    @all ||= File.foreach(File.expand_path("../fixtures/python_calls.jsonl", __dir__), encoding: "UTF-8").map do |line|
      new(JSON.parse(line, allow_nan: true))
    end
  end

  def self.function(name)
    *path, last = name.split(".")
    path.reduce(Tf) { |scope, part| scope.const_get(NAMESPACES[part] || part.capitalize, false) }.method(last)
  end

  def initialize(record) = @record = record

  def source = @record["source"]
  def name = @record["call"]
  def python_parameters = @record["parameters"]
  def error? = @record.key?("error")
  def expected = decode(@record["result"])
  def smooth? = @record["smooth"] && inexact(inputs).any? && inexact(leaves(expected)).any?

  # The positional arguments, and the keywords.
  def arguments
    @arguments ||= [decode(@record["args"]), @record["kwargs"].to_h { |key, value| [key.to_sym, decode(value)] }]
  end

  # Every tensor among the arguments, in order.
  def inputs = @inputs ||= leaves(arguments).grep(Tf::Tensor)

  def call(tensors = inputs)
    remaining = tensors.dup
    args, keywords = map_leaves(arguments) { |leaf| leaf.is_a?(Tf::Tensor) ? remaining.shift : leaf }
    self.class.function(name).call(*args, **keywords)
  end

  # Specs with every dimension unknown.
  def loose_specs = inputs.map { |input| Tf::TensorSpec.new([nil] * input.num_dims, input.dtype) }

  def inexact(tensors) = tensors.select { |tensor| tensor.is_a?(Tf::Tensor) && INEXACT.include?(tensor.dtype) }

  def leaves(structure) = [].tap { |found| map_leaves(structure) { |leaf| found << leaf } }

  private

  def map_leaves(structure, &)
    case structure
    when Array then structure.map { |item| map_leaves(item, &) }
    when Hash then structure.transform_values { |item| map_leaves(item, &) }
    else yield structure
    end
  end

  def decode(value)
    return value.map { |item| decode(item) } if value.is_a?(Array)
    return value unless value.is_a?(Hash)
    return value["symbol"].to_sym if value.key?("symbol")

    elements = value["data"].map { |item| item.is_a?(String) ? [item].pack("H*") : item }
    Tf::Tensor.new(elements.map { _1.is_a?(Array) ? Complex(*_1) : _1 }, dtype: value["dtype"], shape: value["shape"])
  end
end
