# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

class OptimizeTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  CHURN = "#{MODELS}/churn".freeze
  ROWS = Tf::TensorSpec.new([nil, 2], :float)

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_it_has_the_originals_signatures_answers_and_errors
    original = Tf.load_model(CHURN)
    model = checked(Tf, :load_model, CHURN, optimize: true)

    assert checked(model, :optimized?)
    refute_predicate original, :optimized?
    assert_equal original.signatures.values.map(&:to_s), model.signatures.values.map(&:to_s)
    [3, 1, 0, 40].each do |rows|
      inputs = {amounts: Array.new(rows) { [1, 2, 3, _1] }, plan: [*0...rows]}

      assert_equal original.predict(inputs), model.predict(inputs)
    end
    assert_refused(/input "plan" is missing/) { model.predict(amounts: [[1, 2, 3, 4]]) }
    assert_refused(/only predicts/, Tf::UnimplementedError) { model.variables }
  end

  def test_tapes_traces_threads_and_forks_work
    assert_equal [[[1.0, 2.0, 3.0, 4.0]], [30.0], [10.0, 20.0, 30.0, 40.0], [30.0]], in_child(<<~RUBY)
      model = Tf.load_model(#{CHURN.inspect}, optimize: true)
      churn = ->(x) { model.predict(amounts: x, plan: [1] * x.shape[0])[:churn] }
      x = Tf.constant([[1.0, 2, 3, 4]])
      tape = Tf::GradientTape.new.tap { _1.watch(x) }
      sums = (1..4).map { |rows| Thread.new { Array.new(50) { churn.(Tf.ones([rows, 4], dtype: :float)).sum.value }.uniq } }
      [tape.gradient(tape.record { churn.(x) }, x).value, Tf.function(&churn).call(x).value,
       sums.flat_map(&:value), forked { churn.(x).value }]
    RUBY
  end

  def test_nan_and_a_bad_id_give_what_the_original_gives
    table = Tf.constant([1.0, 2.0])
    model = optimized { |x| Tf::NN.relu6(x) + Tf.gather(table, Tf.cast(Tf.maximum(x[true, 1..], 0), :int32)) }

    assert_predicate model, :optimized?
    assert_equal [[4.0, 3.0]], model.predict([[2, 1]])[:output_0].value
    assert_predicate model.predict([[Float::NAN, 1]])[:output_0][0, 0].value, :nan?
    assert_refused(/= 5 is not in \[0, 2\)/) { model.predict([[0, 5]]) }
  end

  def test_what_cannot_convert_stays_whole_and_says_why
    model = optimized { |x| Tf::Math.digamma(x) }

    refute_predicate model, :optimized?
    assert_match(/stays on TensorFlow: .*Digamma/, model.inspect)
    assert_close [[-0.577216, 0.422784]], model.predict([[1, 2]])[:output_0].value
    assert_empty model.variables
    assert_match(/no strings/, load_fixture("words", optimize: true).inspect)
    assert_match(/only a SavedModel or a Keras file/, load_fixture("frozen.pb", optimize: true).inspect)
    assert_predicate load_fixture("pair.tflite", optimize: :int8), :optimized?
    assert_refused(/optimize: must be true, false or :int8/) { load_fixture("churn", optimize: :fast) }
  end

  def test_shapes_that_the_original_refuses_are_refused
    table = Tf::TensorSpec.new([nil, nil], :float)
    third = Tf.function(input_signature: [table]) { |x| x[true, 2] }
    model = Tf.load_model(Tf::SavedModel.save(third, "#{@folder}/model"), optimize: true)

    assert_predicate model, :optimized?
    2.times { assert_equal [3.0], model.predict([[1, 2, 3]])[:output_0].value }
    2.times { assert_refused(/out of bounds/) { model.predict([[1, 2]]) } }
  end

  def test_ops_that_lite_gets_wrong_on_rare_values_stay_on_tensorflow
    whole = ->(x) { Tf.cast(x[0, 0], :int32) }
    signatures = {
      softplus: function { |x| Tf::Math.softplus(x) }, slice: function { |x| row_by_slice(x, whole.call(x)) },
      divide: function { |x| Tf::Math.floordiv(7, whole.call(x) + 2) },
      halve: function { |x| x[...Tf::Math.floordiv(Tf.shape(x)[0] + 1, 2)] }
    }
    model = Tf.load_model(Tf::SavedModel.save(Tf::Module.new, "#{@folder}/model", signatures:), optimize: true)

    assert_equal(%i[halve], signatures.keys.select { |signature| model.optimized?(signature:) })
    assert_match(/division of integers.*a slice.*Softplus/m, model.inspect)
    assert_equal [[120.0, 89.0]], model.predict([[120, 89]], signature: :softplus)[:output_0].value
  end

  def test_a_damaged_entry_is_replaced_and_a_trap_handler_can_wait_for_one
    source = Tf::SavedModel.save(function { |x| x * 1.5 }, "#{@folder}/model")

    assert_equal [true, [[3.0, 6.0]], [[3.0, 6.0]]], in_child(<<~RUBY, env: {"TENSORFLOW_CACHE" => "#{@folder}/cache"})
      load = -> { Tf.load_model("#{source}", optimize: true) }
      trap("USR1") { $in_trap = load.call.optimized? }
      Thread.new do
        sleep 0.01 while Dir["#{@folder}/cache/*.lock"].empty?
        Process.kill("USR1", Process.pid)
      end
      load.call
      entry, = Dir["#{@folder}/cache/*.tflite"]
      whole = File.binread(entry)
      answers = [whole.sub([1.5].pack("e"), [9].pack("e")), whole[0, 99]].map do |damaged|
        File.binwrite(entry, damaged)
        load.call.then { _1.optimized? && File.binread(entry) != damaged && _1.predict([[2, 4]])[:output_0] }
      end
      [$in_trap, *answers]
    RUBY
  end

  def test_an_assertion_is_kept
    model = optimized { |x| x.tap { Tf::RawOps.assert(Tf.reduce_all(x < 9), ["too big"]) } * 2 }

    assert_refused(/too big/) { model.predict([[1, 10]]) }
  end

  def test_a_signature_that_changes_a_variable_keeps_the_others_on_tensorflow
    root = Tf::Module.new
    scale = root.instance_variable_set(:@scale, Tf::Variable.new(1.0))
    signatures = {serving_default: function { |x| x * scale }, learn: function { |x| scale.assign_add(x.sum) + 0 }}
    model = Tf.load_model(Tf::SavedModel.save(root, "#{@folder}/model", signatures:), optimize: true)
    model.predict([[1, 1]], signature: :learn)

    assert_equal [[3.0, 6.0]], model.predict([[1, 2]])[:output_0].value
    assert_match(/state or effects, in AssignAddVariableOp/, model.inspect)
  end

  slow def test_the_cache_follows_the_content_and_is_shared_by_processes
    model = Keras::Sequential.new([Keras::Input([2], name: "x"), Keras::Layers::Dense.new(1, use_bias: false)])
    cache = "#{@folder}/cache"
    predict = lambda do |name|
      in_child(<<~RUBY, env: {"TENSORFLOW_CACHE" => cache})
        model = Tf.load_model("#{@folder}/#{name}", optimize: true)
        [model.optimized?, model.predict([[1, 1]]).values]
      RUBY
    end
    model.set_weights([[[1], [2]]])
    # A second save could have another date.
    FileUtils.cp("#{@folder}/a.keras".tap { model.save(_1) }, "#{@folder}/b.keras")

    assert_equal [[true, [[[3.0]]]]] * 2, %w[a.keras b.keras].map { Thread.new(_1, &predict) }.map(&:value)
    assert_equal 1, Dir.children(cache).size

    File.utime(0, 0, "#{cache}/#{Dir.children(cache).first}")
    model.set_weights([[[5], [2]]])
    model.save("#{@folder}/a.keras")

    assert_equal [true, [[[7.0]]]], predict.call("a.keras")
    assert_equal 1, Dir.children(cache).size, "the unused entry is gone"
  end

  def test_a_change_to_the_programs_own_code_is_followed
    assert_equal [[true, [[2.0]]], [true, [[3.0]]]], in_child(<<~RUBY)
      [2, 3].map do |factor|
        scale = Tf::Keras.register_keras_serializable(->(x) { x * factor }, name: "scale")
        layers = [Tf::Keras::Input([1]), Tf::Keras::Layers::Activation.new(scale)]
        Tf::Keras::Sequential.new(layers).save("#{@folder}/own.keras") if factor == 2
        model = Tf.load_model("#{@folder}/own.keras", optimize: true)
        [model.optimized?, model.predict([[1]]).values.first]
      end
    RUBY
  end

  def test_it_works_without_a_cache
    File.write(blocked = "#{@folder}/file", "")
    source = Tf::SavedModel.save(function { |x| x * 2 }, "#{@folder}/model")

    assert in_child("Tf.load_model('#{source}', optimize: true).optimized?", env: {"TENSORFLOW_CACHE" => blocked})
  end

  def test_the_registry_optimizes_all_or_by_name
    assert_equal [false, true, false, true], in_child(<<~RUBY)
      Tf.models.folder = #{MODELS.inspect}
      [false, {churn: true}, {other: true}, true].map do |setting|
        Tf.models.optimize = setting
        Tf.models[:churn].optimized?
      end
    RUBY
    assert_refused(/optimize: must be/) { Tf.models.optimize = {churn: :yes} }
  end

  private

  def row_by_slice(x, index) = Tf::RawOps.strided_slice(x, [index], [index + 1], [1], shrink_axis_mask: 1)
  def function(&) = Tf.function(input_signature: [ROWS], &)
  def optimized(&) = Tf.load_model(Tf::SavedModel.save(function(&), "#{@folder}/model"), optimize: true)
end
