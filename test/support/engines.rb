# frozen_string_literal: true

require_relative "tiny_text_model"

# One small use of each engine that keeps state of its own, for the soak, chaos and fork tests.
class Engines
  NAMES = %i[restored optimized int8 records text csv].freeze
  # Lite leaves a smaller matrix in floats.
  WIDTH = 64
  RECORDS = [{age: 20, plan: "pro"}, {age: nil, plan: "free"}, {age: 40, plan: "new"}].freeze
  TEXTS = ["good", "very bad films", "café"].freeze

  def initialize(folder)
    @folder = folder
  end

  # Writes what `load` reads.
  def write(names = NAMES)
    write_dense if names.intersect?(%i[restored optimized int8])
    write_feature_space if names.include?(:records)
    TinyTextModel.write("#{@folder}/text") if names.include?(:text)
    File.write("#{@folder}/rows.csv", ["id,plan\n", *Array.new(2000) { "#{_1},p#{_1 % 3}\n" }].join)
    self
  end

  # A lambda that takes a number of rows from 1 to 3, and gives numbers.
  def load(name)
    case name
    when :restored then predictor(false)
    when :optimized then predictor(true)
    when :int8 then predictor(:int8)
    when :records then scorer(Tf.load_model("#{@folder}/records"))
    when :text then embedder(Tf::Pretrained.load("#{@folder}/text"))
    when :csv then reader(Tf::Data::Dataset.from_csv("#{@folder}/rows.csv", batch_size: 500))
    end
  end

  private

  def write_dense
    kernel = Tf::Variable.new(Tf.reshape(Tf.sin(Tf.range(WIDTH * WIDTH.to_f)), [WIDTH, WIDTH]))
    dense = Tf.function(input_signature: [Tf::TensorSpec.new([nil, WIDTH])]) { |x| Tf::NN.relu(x.matmul(kernel)) }
    Tf::SavedModel.save(dense, "#{@folder}/dense")
  end

  def write_feature_space
    space = Tf::Keras::FeatureSpace.new(age: :float_normalized, plan: :string_categorical).adapt(RECORDS)
    model = Tf::Keras::Sequential.new([space, Tf::Keras::Layers::Dense.new(1, name: "score")])
    model.predict(RECORDS)
    model.export("#{@folder}/records")
  end

  def predictor(optimize)
    model = Tf.load_model("#{@folder}/dense", optimize:)
    raise "not on LiteRT: #{model.inspect}" if optimize && !model.optimized?

    ->(rows) { model.predict(Array.new(rows) { [_1 + 0.5] * WIDTH }).values.first.value.flatten }
  end

  def scorer(model) = ->(rows) { model.predict_records(RECORDS.first(rows)).flat_map { _1[:score] } }
  def embedder(model) = ->(rows) { model.embed(TEXTS.first(rows)).value.flatten }

  # With 3 it reads to the end, and else it leaves the pass early.
  def reader(dataset) = ->(rows) { dataset.first((rows * 2) - 1).map { _1[:id].value.sum } }
end
