# frozen_string_literal: true

require "test_helper"
require_relative "support/recorded_call"

# Every function gives Python's result: eagerly, traced with unknown dimensions, and as nodes of a graph.
class PythonTest < Minitest::Test
  TOLERANCE = Hash.new(1e-7).merge(half: 1e-2, float: 1e-4, complex64: 1e-4).freeze
  # They serve layouts and variables that this gem does not have.
  OMITTED_PARAMETERS = %w[layout var kwargs].freeze

  RecordedCall.all.each do |recorded|
    define_method(:"test_#{recorded.source}") do
      next assert_raises(Tf::Error) { recorded.call } if recorded.error?

      assert_same_results recorded, recorded.call, "eager"
      traced = Tf.function(input_signature: recorded.loose_specs) { |*inputs| recorded.call(inputs) }
      assert_same_results recorded, traced.call(*recorded.inputs), "traced"
      assert_same_results recorded, run_as_graph(recorded), "graph"
    end
  end

  def test_an_unknown_rank_is_traced_or_refused_in_our_own_words
    faults = RecordedCall.all.reject(&:error?).filter_map do |recorded|
      specs = recorded.inputs.map { |input| Tf::TensorSpec.new(nil, input.dtype) }
      Tf.function(input_signature: specs) { |*inputs| recorded.call(inputs) }.concrete_function
      nil
    rescue StandardError => e
      "#{recorded.source}: #{e.message}" unless e.is_a?(Tf::Error)
    end

    assert_empty faults
  end

  def test_parameters_have_pythons_names_and_order
    RecordedCall.all.uniq(&:name).each do |recorded|
      parameters = RecordedCall.function(recorded.name).super_method.parameters
      names = parameters.map { |_, name| name.name.sub(/(?<=begin|end)_\z/, "") } - %w[name]
      wanted = recorded.python_parameters - OMITTED_PARAMETERS

      assert_equal wanted, names.first(wanted.size), recorded.name
    end
  end

  private

  def run_as_graph(recorded)
    graph = Tf::Graph.new
    placeholders = graph.as_default { recorded.loose_specs.map { |spec| Tf.placeholder(spec.dtype, spec.shape) } }
    fetches = graph.as_default { recorded.call(placeholders) }
    Tf::Session.new(graph).run(fetches, feed: placeholders.zip(recorded.inputs).to_h)
  end

  def assert_same_results(recorded, actual, mode)
    wanted, got = [recorded.expected, actual].map { |result| recorded.leaves(result) }

    assert_equal wanted.map { _1&.dtype }, got.map { _1&.dtype }, mode
    wanted.compact.zip(got.compact) { |want, have| assert_close want, have, TOLERANCE[want.dtype], mode }
  end
end
