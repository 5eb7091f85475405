# frozen_string_literal: true

require "test_helper"
require "set"
require_relative "support/checked_calls"
require_relative "support/recorded_call"

# In real calls, the arguments and the result fit one of the overloads in sig/.
class RuntimeSignaturesTest < Minitest::Test
  include CheckedCalls

  def test_the_check_refuses_wrong_arguments_and_results
    tensor = Tf.constant(1)

    assert DeclaredTypes.fit?(Tf, :abs, [tensor], tensor)
    refute DeclaredTypes.fit?(Tf, :abs, [tensor], 1)
    refute DeclaredTypes.fit?(Tf, :abs, [[:one]], tensor)
    refute DeclaredTypes.fit?(Tf, :abs, [tensor, {axis: 0}], tensor)
    refute DeclaredTypes.fit?(Tf::GradientTape.new, :watch, [{x: [1]}], nil)
  end

  def test_recorded_python_calls
    misfits = RecordedCall.all.reject(&:error?).reject do |recorded|
      function = RecordedCall.function(recorded.name)
      arguments, keywords = recorded.arguments
      DeclaredTypes.fit?(function.receiver, function.name, with_keywords(arguments, keywords), recorded.call)
    end

    assert_empty misfits.map(&:source)
  end

  def test_tensors_and_variables
    [checked(Tf::Tensor, :new, [[1, 2]], dtype: :float), checked(Tf::Variable, :new, [[1.0, 2]], name: :w)].each do |x|
      read x, *%i[dtype shape num_dims element_count byte_size device value to_a to_binary inspect to_s]
      read x, *%i[as_json to_json -@ abs transpose sum mean max min argmax argmin each]
      read x[0, 0], :to_i, :to_f, :value, :as_json
      %i[+ - * / % ** < <= > >= eq ne coerce].each { |operator| checked x, operator, 2 }
      checked x, :==, x
      [[0], [true, 1..], [nil, :ellipsis], [[0, 0]], [0, (0..1).step(2)]].each { |indices| checked x, :[], *indices }
      table x, [:reshape, 2, 1], [:reshape, [2]], %i[cast int32], [:matmul, [[1], [2]]], [:sum, 0], [:argmax, 1]
      checked x, :mean, axis: [0], keepdims: true
      checked(x, :each, &:itself)
    end
    checked Tf::Tensor, :from_binary, "\1", dtype: :uint8, shape: [1]
  end

  def test_tensors_among_rubys_values
    [Tf.constant([2, 1]), Tf::Variable.new([2, 1])].each do |x|
      read x, *%i[size length last deconstruct flatten any? all? none? one? count tally uniq sort minmax to_set]
      table x, [:last, 1], [:flatten, 1], [:index, 1], [:include?, 1], [:grep, 1..], [:take, 1], [:each_cons, 2]
      %i[select find partition group_by sort_by max_by].each { |name| checked(x, name) { _1 * 2 } }
      table x[0], :to_int, :to_r, :round, :floor, :ceil, [:round, 1], [:<=>, 1]
    end
  end

  def test_assignments
    variable = Tf::Variable.new(1.0)

    read variable, :name, :trainable?, :handle, :read_value
    table variable, [:assign, 2], [:assign_add, Tf.constant(1.0)], [:assign_sub, variable]
    Tf::Graph.new.as_default { checked variable, :assign, 3 }
  end

  def test_specs
    spec = checked(Tf::TensorSpec, :new, [nil, 2], :int32, name: "x")

    read spec, :shape, :dtype, :name, :hash, :inspect
    read Tf::TensorSpec.new(nil), :shape, :name
    table spec, [:with_batch, 3], [:convert, [[1, 2]]], [:compatible?, spec], [:==, spec]
    checked spec, :zeros, batch: 1
    checked Tf::TensorSpec, :from_tensor, [1.5]
  end

  def test_gradient_tapes
    x = Tf.constant(2.0)
    unused = Tf::Variable.new(1.0)
    tape = checked(Tf::GradientTape, :new, persistent: true)
    checked tape, :watch, [x]
    y = checked(tape, :record) { x * x }

    [x, unused, [x, unused], {"x" => x}, [[x], {unused:}]].each { |sources| checked tape, :gradient, y, sources }
    read tape, :watched_variables, :inspect, :reset
  end

  def test_functions
    function = checked(Tf, :function, reduce_retracing: true) { |x| x * 2 }
    checked function, :call, Tf.constant(1)
    concrete = checked(function, :concrete_function, Tf::TensorSpec.new([nil]))

    read function, :trace_count, :to_proc, :inspect
    read concrete, :input_specs, :captured_inputs, :inspect
    checked concrete, :call, [1.5]
  end

  def test_graphs_and_sessions
    graph = checked(Tf::Graph, :new)
    x = checked(graph, :as_default) { checked Tf, :placeholder, :float, [nil], name: "x" }
    loss = graph.as_default { Tf.reduce_sum(x * Tf::Variable.new(1.0, name: "w")) }
    step = graph.as_default { checked Tf::Train::GradientDescentOptimizer.new(0.1), :minimize, loss }
    session = checked(Tf::Session, :new, graph)

    read graph, :operations, :variables, :to_graph_def, :to_dot, :inspect
    read x, :node, :name, :shape, :num_dims, :element_count, :inspect
    read loss.node, :name, :type, :inputs, :outputs, :inspect
    table graph, [:[], "x"], %i[[] w]
    [loss, "x", step, [loss, step], {"a" => [loss]}].each { |fetches| checked session, :run, fetches, feed: {x => [1]} }
    read session, :graph, :inspect, :close
  end

  def test_models
    model = checked(Tf, :load_model, Pathname(MODELS).join("churn"), tags: :serve)
    outputs = checked(model, :predict, amounts: [[1, 1, 1, 1]], plan: [2])

    checked model, :predict, 2, signature: :total
    table outputs, %i[[] churn], [:[], "absent"], %i[fetch churn], %i[values_at churn], %i[slice churn], %i[key? churn]
    read model.signatures[:total], :name, :inputs, :outputs, :to_s
    read model, :path, :signatures, :inputs, :outputs, :inspect, :close, :closed?
    read checked(Tf, :models), :folder, :inspect
  end

  def test_lite
    interpreter = checked(Tf::Lite::Interpreter, :new, "#{MODELS}/pair.tflite", threads: 1)
    input = interpreter.input_tensors.last

    checked interpreter, :resize_input, 1, [1, 4]
    table input, [:write, [[1, 2, 3, 4]]], [:copy_from_buffer, "\0" * 16], [:copy_to_buffer, "\0" * 16]
    read input, *%i[name index dtype shape shape_signature num_dims num_elements num_bytes read inspect]
    read checked(input, :quantization_params), :scale, :zero_point
    read interpreter, :input_tensors, :output_tensors, :invoke, :inspect, :close, :closed?
  end

  def test_datasets
    sources = [[:range, 1, 4], [:from_tensor_slices, [1, 2], [3, 4]], [:from_tensors, {"x" => 1}],
               [:from_enumerable, 1..3], [:text_lines, __FILE__], [:zip, [Tf::Data::Dataset.range(2)]]]
    table(Tf::Data::Dataset, *sources).each { |dataset| read dataset.take(2), :element_spec, :cardinality, :each }
    numbers = Tf::Data::Dataset.range(4)

    table numbers, [:shuffle, 2], [:batch, 2], [:repeat, 2], [:take, 1], [:skip, 1], [:shard, 2, 0], [:zip, numbers]
    read numbers, :cache, :prefetch, :inspect
    read checked(numbers, :repeat), :cardinality
    checked(numbers, :map, num_parallel_calls: Tf::Data::AUTOTUNE) { |x| x + 1 }
    checked(numbers, :filter) { |x| x > 1 }
  end

  def test_checkpoints_and_exports
    checkpoint = checked(Tf::Train::Checkpoint, :new, weights: [Tf::Variable.new(1.0)], part: Tf::Module.new)

    read checkpoint, *%i[save_counter name variables trainable_variables non_trainable_variables submodules inspect]
    Dir.mktmpdir do |folder|
      manager = checked(Tf::Train::CheckpointManager, :new, checkpoint, folder, max_to_keep: nil)
      read manager, :latest_checkpoint, :save, :checkpoints, :latest_checkpoint
      table checkpoint, [:save, "#{folder}/a"], [:write, Pathname("#{folder}/b")], [:restore, folder], [:read, nil]
      checked Tf::Train, :latest_checkpoint, folder
      checked Tf::SavedModel, :save, Tf.function(input_signature: []) { 1 }, "#{folder}/export"
    end
  end
end
