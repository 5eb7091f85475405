# frozen_string_literal: true

require "test_helper"

# Which of a module's variables go into its export.
class ExportedVariablesTest < Minitest::Test
  ROW = [Tf::TensorSpec.new([nil])].freeze

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_keys_that_are_not_utf8
    keys = ["café".encode("ISO-8859-1"), "café".b, "\xff", "a".encode("UTF-16LE"), "thé"]
    weights = keys.to_h { [_1, Tf::Variable.new(2.0)] }
    function = Tf.function(input_signature: ROW) { |x| weights.values.reduce(x, :*) }
    Tf::SavedModel.save(holding("é" => weights), @folder, signatures: function)

    assert_equal [32], Tf.load_model(@folder).predict([1])[:output_0].value
  end

  def test_an_optimizer_leaves_only_what_a_signature_uses
    weight = Tf::Variable.new([3.0])
    optimizer = Tf::Keras::Optimizers::Adam.new
    optimizer.build([weight])
    function = Tf.function(input_signature: ROW) { |x| (x * weight) + Tf.cast(optimizer.iterations, :float) }
    loaded = Tf.load_model(Tf::SavedModel.save(holding([weight, optimizer]), @folder, signatures: function))

    assert_equal [[3], 0], loaded.variables.map(&:value)
    assert_equal [6], loaded.predict([2])[:output_0].value
  end

  private

  def holding(value) = Class.new(Tf::Module).new.tap { _1.instance_variable_set(:@held, value) }
end
