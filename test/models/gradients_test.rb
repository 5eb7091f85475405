# frozen_string_literal: true

require "json"
require "test_helper"

class LoadedGradientsTest < Minitest::Test
  FOLDER = File.join(ROOT, "test/fixtures/gradients")
  RECORDED = JSON.parse(File.read(File.join(FOLDER, "recorded.json")))

  def self.pieces = @pieces ||= Tf.load_model(File.join(FOLDER, "pieces"))

  RECORDED["pieces"].each do |signature, cases|
    define_method(:"test_#{signature}_as_in_python") { assert_recorded(pieces, cases, signature) }
  end

  def test_stacked_recurrent_layers_as_in_python
    assert_recorded(load_own("recurrent"), RECORDED["recurrent"], nil)
  end

  def test_a_tape_around_a_function_and_a_graph
    recorded = RECORDED["pieces"]["nested"].first
    loss = ->(x) { Tf.sin(piece(:nested, x)).sum }
    x = Tf.constant(recorded["x"])
    graph = Tf::Graph.new
    input = graph.as_default { Tf.placeholder(:float, shape: [nil, 2]) }
    slope, = graph.as_default { Tf.gradients(loss.call(input), [input]) }

    assert_close recorded["gradients"].first, gradient_of(x, &Tf.function(&loss))
    assert_close recorded["gradients"].first, Tf::Session.new(graph).run(slope, feed: {input => x})
  end

  def test_a_loop_under_xla
    recorded = RECORDED["pieces"]["scan"].first
    step = Tf.function(jit_compile: true) { |x| differentiate(pieces, x, :scan) }

    assert_close recorded["gradients"].last, step.call(Tf.constant(recorded["x"])).last
  end

  def test_a_trace_knows_the_shapes
    dataset = Tf::Data::Dataset.from_tensors(Tf.constant([[0.0, 0.0]])).map { |x| piece(:callee, x) }

    assert_equal [[1, 2], [[[0.0, 0.0]]]], [dataset.element_spec.shape, dataset.to_a.map(&:value)]
    opaque = Tf.function { |x| piece(:old_loop, x) }.concrete_function(Tf::TensorSpec.new([nil, 2]))

    assert_equal [nil, 2], opaque.result_specs.shape
  end

  def test_a_tape_watches_only_the_trainable_variables
    tape = Tf::GradientTape.new
    tape.record { piece(:nested, [[1, 2]]) }

    assert_equal %w[w], tape.watched_variables.map(&:name)
  end

  def test_changes_of_state_keep_their_order
    count = pieces.variables.find { |variable| variable.name == "count" }
    x = Tf.constant([[1.0, 2.0]])
    count.assign(0)

    assert_equal [[11.0, 12.0]], Tf.function { piece(:counted, x) }.call.value
    assert_equal [[[11.0, 11.0]], 110.0], [gradient_of(x) { piece(:counted, x) }.value, count.value]
  end

  def test_the_gradient_has_the_draw_of_the_result
    x = Tf.ones([50, 2], dtype: :float)
    %i[dropout dropout_in_loop].each do |signature|
      both = lambda do
        y = nil
        [gradient_of(x) { y = piece(signature, x) }, y]
      end
      [both.call, Tf.function(&both).call].each do |gradient, y|
        assert_close y, gradient
        assert_equal 2, y.value.flatten.uniq.size
      end
    end
  end

  def test_a_big_table_is_stepped_by_row
    model = load_own("table")
    table = model.trainable_variables.first
    # Only the rows that a step touches would show a rate of NaN.
    optimizer = Tf::Keras::Optimizers::SGD.new(->(*) { Tf.constant(Float::NAN) })
    step = Tf.function { |x| optimizer.apply([gradient_of(table) { model.predict(x)[:y] }], [table]) }
    step.call(Tf.constant([[7.0, 0.0]]))

    assert_equal [[7, 0], [7, 1]], Tf.where(Tf::Math.is_nan(table)).value
  end

  def test_a_custom_gradient_that_was_not_saved
    model = load_own("unsaved")
    x = Tf.constant([[1.0, 2.0]])

    assert_equal 9.0, gradient_of(model.variables.first) { model.predict(x)[:y] }.value
    assert_refused(/custom gradient of IdentityN .* was not saved/, Tf::UnimplementedError) do
      gradient_of(x) { model.predict(x)[:y] }
    end
  end

  def test_an_export_holds_loaded_functions_without_their_custom_gradients
    x = Tf.constant(RECORDED["pieces"]["by_value"].first["x"])
    again = exported_again(%i[by_value custom old_loop])

    %i[by_value custom old_loop].each { |name| assert_close piece(name, x), again.predict(x, signature: name)[:y] }
    assert_recorded(again, RECORDED["pieces"]["by_value"], :by_value)
    assert_refused(/was not saved/, Tf::UnimplementedError) { differentiate(again, x, :custom) }
  end

  def test_branches_and_loops_of_tensorflow_1_run_in_a_trace_and_have_no_gradient
    x = Tf.constant([[1.0, 2.0]])
    {old_branch: [[1.0, -1.0]], old_loop: [[8.0, 16.0]]}.each do |signature, expected|
      assert_equal expected, Tf.function { |own| piece(signature, own) }.call(x).value
      assert_refused(/no gradient flows .* of TensorFlow 1/, Tf::UnimplementedError) do
        gradient_of(x) { piece(signature, x) }
      end
    end

    assert_equal [[2.0, 4.0], [0.0, 0.0]], gradient_of(pieces.trainable_variables.first) { piece(:old_branch, x) }.value
  end

  def test_an_opaque_model_refuses_a_gradient_and_a_trace
    opaque_models.each do |cause, (predict, x)|
      scale = Tf::Variable.new(1.0)

      assert_close predict.call(x).sum, gradient_of(scale) { predict.call(x) * scale }
      assert_equal predict.call(x), Tf.function { predict.call(x) }.call
      assert_refused(/no gradient flows .* #{cause}/, Tf::UnimplementedError) do
        gradient_of(x) { predict.call(x) + x.sum }
      end
      assert_refused(/cannot predict inside .* #{cause}/, Tf::UnimplementedError) { Tf.function(&predict).call(x) }
      assert_close Tf.ones_like(x), gradient_of(x) { Tf.stop_gradient(predict.call(x)).sum + x.sum }
    end
  end

  private

  def pieces = self.class.pieces
  def load_own(name) = Tf.load_model(File.join(FOLDER, name))
  def piece(signature, x) = pieces.predict(x, signature:)[:y]

  def exported_again(names)
    holder = Tf::Module.new
    holder.instance_variable_set(:@weights, pieces.variables)
    input_signature = [Tf::TensorSpec.new([nil, 2], name: "x")]
    signatures = names.to_h { |name| [name, Tf.function(input_signature:) { |x| {y: piece(name, x)} }] }
    Dir.mktmpdir do |folder|
      Tf::SavedModel.save(holder, "#{folder}/model", signatures:)
      Tf.load_model("#{folder}/model")
    end
  end

  def opaque_models
    frozen, lite = %w[frozen.pb range.tflite].map { |name| load_fixture(name) }
    legacy = load_fixture("legacy", tags: %w[serve gpu])
    row = Tf.constant([[1.0, 2.0, 3.0, 4.0]])
    {
      "frozen graph" => [->(x) { frozen.predict(x)[:y] }, row],
      "flat graph" => [->(x) { legacy.predict(x, signature: :a)[:y] }, row[0]],
      "Lite model" => [->(x) { lite.predict(x).values.first }, Tf.constant([1.0])]
    }
  end

  # The result, and the gradients of the input and each trainable variable.
  def differentiate(model, x, signature)
    tape = Tf::GradientTape.new
    tape.watch(x)
    y = tape.record { model.predict(x, signature:).values.first }
    [y, *tape.gradient(tape.record { Tf.sin(y) }, [x, *model.trainable_variables], unconnected_gradients: :zero)]
  end

  # Eagerly, and in one trace for all shapes.
  def assert_recorded(model, cases, signature)
    eager = ->(x) { differentiate(model, x, signature) }
    traced = Tf.function(input_signature: model.signatures[signature || :serve].inputs.values, &eager)
    cases.product([eager, traced]) do |recorded, way|
      found = way.call(Tf.constant(recorded["x"]))
      [recorded["y"], *recorded["gradients"]].zip(found) { |expected, actual| assert_close expected, actual }
    end
  end
end
