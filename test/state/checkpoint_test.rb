# frozen_string_literal: true

require "test_helper"
require "set"

class CheckpointTest < Minitest::Test
  Checkpoint = Tf::Train::Checkpoint

  class Affine < Tf::Module
    attr_reader :weight, :parts

    def initialize(value, inner = nil)
      super()
      @weight = Tf::Variable.new(value)
      @parts = {"a.b/c" => [Tf::Variable.new("text", trainable: false), inner], itself: self}
    end
  end

  def setup = @folder = Dir.mktmpdir("é [")
  def teardown = FileUtils.rm_rf(@folder)

  def test_a_module_finds_its_variables
    outer = Affine.new(1, Affine.new(2))

    assert_equal [1, 2], outer.trainable_variables.map(&:value)
    assert_equal [4, 1, "affine"], [outer.variables.size, outer.submodules.size, outer.name]
  end

  def test_save_and_restore
    saved = Checkpoint.new(net: Affine.new(1, Affine.new([2.5])))
    prefixes = Array.new(2) { saved.save("#{@folder}/rún") }
    net = Affine.new(0, Affine.new([0.0]))
    restored = Checkpoint.new(net:).restore(@folder)

    assert_equal ["#{@folder}/rún-2"] * 2, [prefixes.last, Tf::Train.latest_checkpoint(@folder)]
    assert_equal [[1, [2.5]], 2], [net.trainable_variables.map(&:value), restored.save_counter.value]
  end

  def test_keys_that_read_alike_each_keep_their_variable
    table = {1 => Tf::Variable.new(1), "1" => Tf::Variable.new(2), :"1" => Affine.new(3)}
    checkpoint = Checkpoint.new(table:)
    variables = [table[1], table["1"], table[:"1"].weight]
    path = checkpoint.write("#{@folder}/x")
    variables.each { _1.assign(0) }
    checkpoint.restore(path)

    assert_equal [1, 2, 3], variables.map(&:value)
    assert_empty variables - checkpoint.variables
  end

  def test_a_file_with_only_the_last_of_such_keys_restores_with_a_warning
    path = Checkpoint.new(table: {"1" => Tf::Variable.new(2)}).write("#{@folder}/x")
    table = {1 => Tf::Variable.new(0), "1" => Tf::Variable.new(0)}

    assert_output("", %r{does not restore table/@1}) { Checkpoint.new(table:).restore(path) }
    assert_equal [0, 2], table.values.map(&:value)
  end

  # Version 1 did not look into a Struct or a Set, so it gave the name to the other.
  def test_a_struct_or_a_set_does_not_take_the_name_of_such_a_key
    path = Checkpoint.new(table: {a: Tf::Variable.new(2)}).write("#{@folder}/x")
    [Struct.new(:inner).new(Tf::Variable.new(0)), Set[Tf::Variable.new(0)]].each do |record|
      table = {a: Tf::Variable.new(0), "a" => record}

      assert_output("", %r{does not restore table/@a/}) { Checkpoint.new(table:).restore(path) }
      assert_equal [2, 0], [table[:a].value, record.first.value]
    end
  end

  def test_its_own_names_may_read_alike
    objects = {a: Tf::Variable.new(1), "a" => Tf::Variable.new(2)}
    whole = Checkpoint.new(**objects).write("#{@folder}/whole")
    only_last = Checkpoint.new(a: Tf::Variable.new(3)).write("#{@folder}/last")
    objects.each_value { _1.assign(0) }
    Checkpoint.new(**objects).restore(whole)

    assert_equal [1, 2], objects.values.map(&:value)
    assert_output("", /does not restore @a/) { Checkpoint.new(**objects).restore(only_last) }
    assert_equal [1, 3], objects.values.map(&:value)
  end

  def test_a_mismatch_raises_by_name_and_changes_nothing
    path = Checkpoint.new(a: Tf::Variable.new(1), b: Tf::Variable.new([1])).write("#{@folder}/x")
    a = Tf::Variable.new(0)

    assert_refused(/shape \[1\] for b.*\[2\]/) { Checkpoint.new(a:, b: Tf::Variable.new([0, 0])).restore(path) }
    assert_refused(%r{b/.*float.*int32}) { Checkpoint.new(a:, b: Tf::Variable.new([0.0])).restore(path) }
    assert_refused(%r{no value for c/weight}) { Checkpoint.new(a:, c: Affine.new(1)).restore(path) }
    assert_refused(/also holds b; pass partial/) { Checkpoint.new(a:).restore(path) }
    assert_refused(/no checkpoint/, Tf::NotFoundError) { Checkpoint.new(a:).restore("#{path}y") }
    assert_equal [0, 1], [a.value, Checkpoint.new(a:).restore(path, partial: true) && a.value]
  end

  def test_the_manager_keeps_the_newest
    manager = Tf::Train::CheckpointManager.new(Checkpoint.new(a: Tf::Variable.new(1)), @folder, max_to_keep: 2)
    4.times { manager.save }

    assert_equal [%w[ckpt-3 ckpt-4], 5], [manager.checkpoints.map { File.basename(_1) }, Dir.children(@folder).size]
  end

  def test_an_export_runs_with_any_batch_and_replaces_only_an_export
    weight = Tf::Variable.new([2.0], name: "wéight 1")
    scale = Tf.function(input_signature: [Tf::TensorSpec.new([nil, 1])]) do |rows|
      {scaled: Tf.function { _1 * weight }.call(rows)}
    end
    name = Tf.function(input_signature: []) { "v1" }
    2.times do
      Tf::SavedModel.save(nil, "#{@folder}/m", signatures: {serving_default: scale, name:})
      weight.assign([3])
    end
    model = Tf.load_model("#{@folder}/m")

    assert_equal [[3], [6]], model.predict(rows: [[1], [2]])[:scaled].value
    assert_equal "v1", model.predict(signature: :name)[:output_0].value
    assert_equal ["m"], Dir.children(@folder)
    assert_refused(/something other than a SavedModel/, Tf::AlreadyExistsError) { Tf::SavedModel.save(scale, @folder) }
    assert_refused(/input_signature/) { Tf::SavedModel.save(Tf.function { _1 }, "#{@folder}/n") }
  end

  def test_an_export_without_variables
    Tf::SavedModel.save(Tf.function(input_signature: [Tf::TensorSpec.new([])]) { |x| Tf.negative(x) }, "#{@folder}/m")

    assert_equal(-1, Tf.load_model("#{@folder}/m").predict(x: 1)[:output_0].value)
  end

  def test_a_module_finds_variables_in_structs
    pair = Struct.new(:weight, :units)
    saved, restored = [1.0, 0.0].map do |value|
      Tf::Module.new.tap { _1.instance_variable_set(:@pair, pair.new(Tf::Variable.new(value), 3)) }
    end
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(part: restored).restore(Tf::Train::Checkpoint.new(part: saved).save("#{folder}/c"))
    end

    assert_equal [1.0], restored.variables.map(&:value)
  end

  def test_a_modules_copy_has_its_own_instance_variables
    original = Tf::Module.new(name: "first").freeze
    copy = original.dup
    copy.instance_variable_set(:@weight, Tf::Variable.new(1.0))

    assert_equal ["first", 0, 1], [copy.name, original.variables.size, copy.variables.size]
  end
end
