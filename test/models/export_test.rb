# frozen_string_literal: true

require "test_helper"
require_relative "../support/exported_models"

# test/slow/python.rb has what Python makes of the same exports.
class ExportTest < Minitest::Test
  Formats = Tf.const_get(:Formats)
  ROW = [Tf::TensorSpec.new([nil])].freeze

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_each_model_is_restored_and_also_runs_in_a_session
    ExportedModels.all.each do |name, (model, input)|
      loaded = Tf.load_model(Tf::SavedModel.save(model, @folder))
      given = ExportedModels.named_inputs(model, input)
      expected = ExportedModels.named_outputs(model.call(input))

      [loaded, in_session].product(expected.to_a) do |served, (key, value)|
        assert_close value, served.predict(given)[key], 1e-5, name
      end
      assert_equal ["serving_default"], loaded.signatures.keys
      assert_equal model.variables.map(&:value), loaded.variables.map(&:value)
      assert_equal model.trainable_variables.size, loaded.trainable_variables.size
    end
  end

  def test_a_keras_model_has_the_children_of_pythons_and_no_optimizer
    model, x = ExportedModels.dense
    model.compile(optimizer: :adam, loss: :mse).train_on_batch(x, [1, 2, 3])
    model.export(@folder)

    assert_equal %w[__call__ _all_variables non_trainable_variables serve signatures trainable_variables variables],
                 objects.children(0).keys.sort
    assert_equal 4, objects.ids(:variable).size
  end

  def test_serve_takes_and_gives_the_models_structures
    ExportedModels.hash_input.first.export(@folder)
    (given,), = structure(:canonicalized_input_signature)

    assert_equal({"a-1" => [nil, 2], "z" => [nil, 2]}, given.transform_values(&:shape))
    assert_equal({"b" => [nil, 2], "y" => [nil, 1]}, structure(:output_signature).transform_values(&:shape))
  end

  def test_a_module_has_its_variables_and_its_function_under_their_names
    Tf::SavedModel.save(ExportedModels::Plain.new, @folder)
    top = objects.children(0)

    assert_equal "weight1", objects[top["weight"]].dig(:variable, :name)
    assert_equal %w[scale spare], objects.children(top["parts"]).keys
    assert_equal [top["run"]] * 2, top.values_at("serve", "__call__")
    assert_equal 1, objects.ids(:constant).size
  end

  def test_a_module_may_use_the_names_that_an_export_adds
    root = Tf::Module.new
    variables = %i[@signatures @serve @_all_variables].map { root.instance_variable_set(_1, Tf::Variable.new(2.0)) }
    sum = Tf.function(input_signature: ROW) { |x| variables.reduce(x, :+) }
    loaded = Tf.load_model(Tf::SavedModel.save(root, @folder, signatures: sum))

    assert_equal [[7], 3], [loaded.predict([1])[:output_0].value, loaded.variables.size]
  end

  def test_each_load_has_variables_of_its_own
    weight = Tf::Variable.new(2.0)
    Tf::SavedModel.save(Tf.function(input_signature: ROW) { |x| x * weight }, @folder)
    first, second = Array.new(2) { Tf.load_model(@folder) }
    first.variables.first.assign(5)

    assert_equal [[5], [2]], [first, second].map { _1.predict([1])[:output_0].value }
    assert_equal 2, weight.value
  end

  def test_names_that_python_would_change_and_tensors_that_come_twice
    Tf::SavedModel.save(ExportedModels.odd_names, @folder)

    [Tf.load_model(@folder), in_session].each do |model|
      outputs = model.predict({"lambda" => 1, "a-b" => 5, "a_b" => 3, "9" => 4})

      assert_equal({"a" => 2, "n" => 4, "same" => 1, "z" => 1}, outputs.to_h.transform_values(&:value))
    end
  end

  def test_compiled_and_concrete_functions
    weight = Tf::Variable.new(2.0)
    compiled = Tf.function(input_signature: ROW, jit_compile: true) { |x| x * weight }
    concrete = Tf.function { |x, y| x - y }.concrete_function(*ROW, *ROW)
    model = Tf.load_model(Tf::SavedModel.save(nil, @folder, signatures: {compiled:, concrete:}))

    assert objects.library.body(objects.function_names(objects.signatures["compiled"]).first)[:compiled]
    assert_equal [6], model.predict([3], signature: :compiled)[:output_0].value
    assert_equal [2], model.predict(input_0: [3], input_1: [1], signature: :concrete)[:output_0].value
    assert_empty model.variables - model.trainable_variables
  end

  def test_a_loaded_export_is_called_as_the_model_was
    model, inputs = ExportedModels.hash_input
    outputs = Tf.load_model(model.export(@folder)).call(inputs)

    model.call(inputs).each { |key, value| assert_close value, outputs[key.name] }
  end

  def test_lookup_tables
    loaded = Tf.load_model(Tf::SavedModel.save(ExportedModels.lookups, @folder))

    [loaded, in_session].each do |model|
      assert_equal({"id" => [1, 2000], "price" => [19, -2]}, model.predict(%w[w1 x]).to_h.transform_values(&:value))
    end
    assert_equal [2], loaded.variables.map(&:value)
  end

  def test_a_signature_takes_components_and_gives_ragged_and_sparse_tensors
    Tf::SavedModel.save(ExportedModels.composites, @folder)
    signature = Formats::SavedModelFolder.open(@folder, nil) { _1.graph.signatures["serving_default"] }
    (given,) = structure(:canonicalized_input_signature)

    assert_equal %w[marks marks_1 marks_2 rows rows_1], signature[:inputs].keys.sort
    assert_equal 2, signature.dig(:outputs, "ragged", :composite_tensor, :components).size
    assert signature.dig(:outputs, "sparse", :coo_sparse)
    outputs = Tf.load_model(@folder).predict(rows: [1, 2, 3], rows_1: [0, 2, 3],
                                             marks: [[0, 2]], marks_1: [5], marks_2: [1, 3])

    assert_equal [[[2, 4], [6]], [[0, 0, 6]]], [outputs[:ragged].to_a, Tf::Sparse.to_dense(outputs[:sparse]).value]
    assert_equal [[:ragged, [[nil, nil], :float, 1, :int64]], [:sparse, [[nil, 3], :float]]],
                 given.map { [_1.kind, _1.state] }
  end

  def test_a_signature_checks_components
    weight = Tf::Variable.new(2.0)
    specs = [Tf::RaggedTensorSpec.new([nil, nil]), Tf::SparseTensorSpec.new([2])]
    function = Tf.function(input_signature: specs) { |x, s| (x.to_tensor.sum * weight) + (s.values.sum / s.shape[0]) }
    Tf::SavedModel.save(function, @folder)
    good = {x: [1, 2, 3], x_1: [0, 1, 3], s: [[1]], s_1: [8], s_2: [2]}

    [Tf.load_model(@folder), in_session].each do |model|
      assert_equal 16, model.predict(good)[:output_0].value
      assert_refused(/must hold all of the values/) { model.predict(good.merge(x_1: [0, 1, 2])) }
      assert_refused(/outside dense_shape/) { model.predict(good.merge(s: [[2]])) }
      assert_refused(/axis 0 must have size 2/) { model.predict(good.merge(s_2: [4])) }
    end
    whole = [Tf::Ragged.constant([[1.0], [5.0]]), Tf::Sparse.from_dense([0, 8.0])]

    assert_equal 16, Tf.load_model(@folder).call(*whole).value
  end

  def test_a_loaded_model_exports_again_with_its_table
    words = Tf.load_model("#{ROOT}/test/fixtures/models/words")
    spec = Tf::TensorSpec.new([nil], :string)
    Tf::SavedModel.save(Tf.function(input_signature: [spec]) { |text| words.predict(text).to_h }, @folder)

    [Tf.load_model(@folder), in_session].each { assert_equal [1, -1], _1.predict(%w[python perl])[:ids].value }
    assert_empty Tf.load_model(@folder).variables
  end

  def test_other_resources_are_refused
    queue = Tf::RawOps.fifo_queue_v2(component_types: [:float], shared_name: "export_test")
    size = Tf.function(input_signature: []) { Tf::RawOps.queue_size_v2(queue) }

    assert_refused(/only variables and lookup tables/, Tf::UnimplementedError) { Tf::SavedModel.save(size, @folder) }
  end

  private

  def objects = Formats::SavedModelFolder.open(@folder, nil) { Formats::SavedObjects.new(_1.graph) }

  def structure(field)
    Formats::StructuredValue.read(objects.concrete(objects.function_in(0, "serve"))[field])
  end

  # As a loader does that knows only the flat graph.
  def in_session
    native = Tf.const_get(:Native)
    saved = native.decode_proto(:SavedModel, File.binread("#{@folder}/saved_model.pb"))
    saved[:meta_graphs].first[:object_graph_def] = nil
    FileUtils.mkdir_p(copy = "#{@folder}/flat")
    FileUtils.rm_rf("#{copy}/variables")
    FileUtils.cp_r("#{@folder}/variables", copy)
    File.binwrite("#{copy}/saved_model.pb", native.encode_proto(:SavedModel, saved))
    Tf.load_model(copy)
  end
end
