# frozen_string_literal: true

require "test_helper"

class OptimizeCacheTest < Minitest::Test
  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def export_times(factor)
    function = Tf.function(input_signature: [Tf::TensorSpec.new([nil, 2], :float)]) { |x| x * factor }
    Tf::SavedModel.save(function, "#{@folder}/times#{factor}")
  end

  # The entry is whole and has the same signature, so only its answers can give it away.
  def test_another_models_entry_never_answers
    sources = [export_times(1.5), export_times(9)]

    assert_equal [[[3.0, 6.0]]] * 2, in_child(<<~RUBY, env: {"TENSORFLOW_CACHE" => "#{@folder}/cache"})
      own, foreign = #{sources}.each_with_object([]) do |source, entries|
        Tf.load_model(source, optimize: true)
        entries.concat(Dir["#{@folder}/cache/*.tflite"] - entries)
      end
      File.rename(foreign, own)
      model = Tf.load_model("#{sources.first}", optimize: true)
      Array.new(2) { model.predict([[2, 4]])[:output_0] }
    RUBY
  end
end
