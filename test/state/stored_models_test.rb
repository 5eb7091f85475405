# frozen_string_literal: true

require "test_helper"
require "yaml"
require_relative "../support/zip_file"

# The figures are what each model gave in the process that wrote its files. Never write those files again.
class StoredModelsTest < Minitest::Test
  STORED = "#{ROOT}/test/fixtures/stored".freeze

  # The sample's FeatureSpace has each kind of feature and a cross. The second record has gaps and unseen values.
  RECORDS = [
    {age: 31, plan: "téam", seats: 2, spend: 20.0, city: "c1", shop: 5, rate: 0.5, score: 3, note: "Good cafe!"},
    {age: nil, plan: "new", seats: 9, spend: nil, city: "Oslo", shop: 11, rate: nil, score: 8, note: "a bad film"}
  ].freeze
  KINDS = [[0.6371913, 0.3180065, 0.0448022], [0.1254643, 0.5195172, 0.3550185]].freeze

  # For TextVectorization with and without idf weights, both lookups, Discretization and Hashing.
  COLUMNS = {text: [["Très good CAFé"], ["a bad film"]], color: [["blue"], ["green"]], size: [[-2], [5]],
             amount: [[1.0], [8.0]]}.freeze
  SCORES = [[-0.6701202], [0.3691324]].freeze

  def revive(bytes) = Marshal.load(bytes) # rubocop:disable Security/MarshalLoad
  def stored(name) = File.binread("#{STORED}/#{name}")

  def assert_kinds(model)
    answers = model.predict_records(RECORDS)

    assert_equal(%w[high low], answers.map { _1[:label] })
    assert_close(KINDS, answers.map { _1[:kind] })
  end

  def test_a_feature_space_and_its_classes_predict_and_train_on
    [Tf::Keras.load_model("#{STORED}/records1.keras"), revive(stored("records1.marshal"))].each do |model|
      assert_kinds model
      assert_equal %w[high low mid], model.classes
      assert_close [0.5527704, 0.3626732], model.fit(RECORDS, %w[high low], epochs: 2, verbose: 0)[:loss], 1e-4
    end
  end

  def test_a_feature_space_and_its_classes_are_served
    %w[records1 records1.keras].each { |name| assert_kinds Tf.load_model("#{STORED}/#{name}") }
  end

  def test_text_and_category_layers
    assert_close SCORES, Tf::Keras.load_model("#{STORED}/text1.keras").predict(COLUMNS)
    assert_close SCORES, revive(stored("text1.marshal")).predict(COLUMNS)
    assert_close SCORES, Tf.load_model("#{STORED}/text1").predict(COLUMNS)[:output_0]
  end

  def test_yaml_of_a_model_and_a_converted_model
    rows = [[1, 1], [2, -1], [0, 3]]

    assert_equal [[7.25], [0.25], [7.25]], YAML.unsafe_load_file("#{STORED}/model1.yml").predict(rows).value
    assert_equal [[7.25], [0.25], [7.25]], Tf.load_model("#{STORED}/converted1.tflite").predict(x: rows)[:y].value
  end

  def test_a_pretrained_text_model_with_a_new_head
    answers = Tf::Pretrained.load("#{STORED}/pretrained_text1").classify(["very good films", "bad cafe"], top: 1)

    assert_equal(%w[spam spam], answers.flatten.map { _1[:label] })
    assert_close([0.7642282, 0.7635877], answers.flatten.map { _1[:score] })
  end

  def test_a_pretrained_photo_model_with_a_new_head
    photo = Tf.reshape(Tf.range(20 * 24 * 3) % 251, [20, 24, 3])
    answers = Tf::Pretrained.load("#{STORED}/pretrained_photo1").classify(photo)

    assert_equal(%w[bees ants], answers.map { _1[:label] })
    assert_close([0.6140533, 0.3859467], answers.map { _1[:score] })
  end

  def test_example_records
    features = {age: Tf::IO::FixedLenFeature.new([], :int64), tags: Tf::IO::RaggedFeature.new(:string),
                score: Tf::IO::FixedLenFeature.new([], :float, default_value: 9.0)}
    {"examples1.tfrecord" => {}, "examples1.tfrecord.gz" => {compression_type: :gzip}}.each do |name, options|
      records = Tf::Data::Dataset.tf_records("#{STORED}/#{name}", **options)
      parsed = Tf::IO.parse_example(records.batch(9).first, features)

      assert_equal [[31, -1], [1.5, 9.0]], parsed.values_at(:age, :score).map(&:value)
      assert_equal [%w[new é], []], parsed[:tags].to_a
    end
  end

  def test_a_variable_with_a_constraint
    [revive(stored("constrained1.marshal")), YAML.unsafe_load_file("#{STORED}/constrained1.yml")].each do |variable|
      assert_equal [[3], [4]], variable.value
      Tf::Keras::Optimizers::SGD.new.apply_gradients([[Tf.zeros_like(variable), variable]])

      assert_close [[0.6], [0.8]], variable
    end
  end

  def test_what_is_written_today_carries_its_version
    model = Tf::Keras::Sequential.new([Tf::Keras::Input([1]), Tf::Keras::Layers::Dense.new(1)])
    metadata = Dir.mktmpdir { ZipFile.read(model.save("#{_1}/m.keras"), ["metadata.json"]).values.first }

    assert_equal 1, JSON.parse(metadata)["ruby_format"]
    assert_includes Marshal.dump(model), "DumpVersion\x061"
    assert_match(/DumpVersion\s+version: 1$/, YAML.dump(model))
  end

  def test_a_keras_file_from_a_later_release_is_refused
    model = Tf::Keras.load_model("#{STORED}/records1.keras")
    entries = ZipFile.read("#{STORED}/records1.keras", %w[metadata.json config.json model.weights.h5])
    entries["metadata.json"] = entries["metadata.json"].sub('"ruby_format":1', '"ruby_format":2')
    Dir.mktmpdir do |folder|
      File.binwrite("#{folder}/later.keras", ZipFile.pack(entries))

      [Tf::Keras.method(:load_model), Tf.method(:load_model), model.method(:load_weights)].each do |load|
        assert_refused(/ruby_format 2.*later release/, Tf::DataLossError) { load.call("#{folder}/later.keras") }
      end
    end
  end

  # Such data may name classes that do not exist yet.
  def test_marshal_and_yaml_from_a_later_release_are_refused
    bytes = stored("records1.marshal").sub("DumpVersion\x061", "DumpVersion\x062").sub("SpaceState", "LaterState")
    text = stored("model1.yml").sub("version: 1", "version: 2").sub("Layers::Dense", "Layers::Later")

    assert_refused(/version 2.*later release/, Tf::DataLossError) { revive(bytes) }
    assert_refused(/version 2.*later release/, Tf::DataLossError) { YAML.unsafe_load(text) }
  end
end
