# frozen_string_literal: true

require "test_helper"
require "yaml"

# The figures are those of the process that wrote each sample. Never write those files again.
class StoredFilesTest < Minitest::Test
  Keras = Tf::Keras
  STORED = "#{ROOT}/test/fixtures/stored".freeze

  def dense = Keras::Sequential.new([Keras::Input([2]), Keras::Layers::Dense.new(1)])

  # Psych compares each key of a Hash with "<<", which warns for an optimizer's variables.
  def read_yaml(text)
    loaded = nil
    capture_io { loaded = YAML.unsafe_load(text) }
    loaded
  end

  def test_a_graph_with_a_variable
    assert_equal [[5]], Tf.load_model("#{STORED}/graph1.pb").predict(x: [[1, 1]])[:y].value
  end

  def test_a_weights_file
    assert_equal [[5.5]], dense.load_weights("#{STORED}/dense1.weights.h5").predict([[1, 1]]).value
  end

  def test_a_serialized_tensor
    assert_equal [[1, 2]], Tf::IO.parse_tensor(File.binread("#{STORED}/serialized1.tensor"), :int32).value
  end

  def test_a_dataset_cache_is_read_instead_of_its_source
    Dir.mktmpdir do |folder|
      FileUtils.cp(Dir["#{STORED}/cache1.*"], folder)
      cached = Tf::Data::Dataset.from_tensor_slices({word: %w[other], count: [0]}).cache("#{folder}/cache1")

      assert_equal([["a", 3], ["é", 4]], cached.to_a.map { _1.values_at(:word, :count).map(&:value) })
    end
  end

  def test_a_manager_goes_on_in_its_folder
    Dir.mktmpdir do |folder|
      FileUtils.cp_r("#{STORED}/manager1/.", folder)
      step = Tf::Variable.new(0)
      checkpoint = Tf::Train::Checkpoint.new(step:)
      manager = Tf::Train::CheckpointManager.new(checkpoint, folder, max_to_keep: 2)
      checkpoint.restore(manager.latest_checkpoint)
      manager.save

      assert_equal 30, step.value
      assert_equal %w[ckpt-3.index ckpt-4.index], Dir.glob("*.index", base: folder)
    end
  end

  def test_a_module_a_checkpoint_and_a_prediction
    marshalled = Marshal.load(File.binread("#{STORED}/modules1.marshal")) # rubocop:disable Security/MarshalLoad
    [marshalled, YAML.unsafe_load_file("#{STORED}/modules1.yml")].each do |box, checkpoint, outputs|
      assert_equal ["box", [[1.5]]], [box.name, box.variables.map(&:value)]
      assert_equal [0, [1.5]], checkpoint.variables.map(&:value)
      assert_equal [[10]], outputs[:y].value
    end
  end

  def test_yaml_of_a_trained_model_trains_on
    model = read_yaml(File.read("#{STORED}/trained1.yml"))

    assert_close [72.114075, 72.046158], model.fit([[1, 2]], [0], epochs: 2, verbose: 0)[:loss], 1e-4
    assert_equal 4, model.optimizer.iterations.value
  end

  def test_yaml_leaves_out_the_traces_of_a_model_that_has_run
    layer = Keras::Layers::Dense.new(1, activity_regularizer: :l2)
    model = Keras::Sequential.new([Keras::Input([2]), layer]).compile(optimizer: :adam, loss: :mse)
    model.fit([[1, 2]], [9], verbose: 0)
    copy = read_yaml(YAML.dump(model))
    [model, copy].each { _1.fit([[3, -1]], [-9], epochs: 2, verbose: 0) }

    assert_equal model.get_weights, copy.get_weights
  end
end
