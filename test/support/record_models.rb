# frozen_string_literal: true

require "bigdecimal"
require "date"

# Some records, and small models that take them.
module RecordModels
  Keras = Tf::Keras
  Dense = Keras::Layers::Dense
  Dataset = Tf::Data::Dataset
  USERS = Array.new(60) do |index|
    plan = %w[free pro team][index % 3]
    {id: index, age: (20 + (index * 7 % 31) unless (index % 10).zero?), plan:, seats: index % 4, trial: index.odd?,
     churned: plan == "free", tier: {"free" => :low, "pro" => :mid, "team" => :top}[plan]}
  end.freeze
  ODD = [{age: nil, plan: nil, seats: nil, trial: nil}, {age: BigDecimal("31"), plan: :pro, seats: 3.0, trial: "true"},
         {"age" => 31, "plan" => "pro", "seats" => 3, "trial" => true, "at" => Date.new}, {plan: "new"}].freeze

  def setup = Keras::Utils.set_random_seed(1)

  def space(data = USERS)
    Keras::FeatureSpace.new(age: :float_normalized, plan: :string_categorical, seats: :integer_categorical,
                            trial: :string_categorical).adapt(data)
  end

  def compiled(model, loss) = model.compile(optimizer: Keras::Optimizers::Adam.new(0.2), loss:, metrics: [:accuracy])

  def model(units = 1, loss = :binary_crossentropy, first: space)
    last = Dense.new(units, activation: units == 1 ? :sigmoid : :softmax, name: "score")
    compiled(Keras::Sequential.new([first, last]), loss)
  end

  def trained(model, *data, **options) = model.tap { _1.fit(*data, epochs: 8, verbose: 0, **options) }
  def labels(model, records = USERS.first(3)) = model.predict_records(records).map { _1[:label] }

  def assert_same_answers(expected, actual)
    assert_equal expected.map { _1.except("score") }, actual.map { _1.except("score") }
    expected.flat_map { _1[:score] }.zip(actual.flat_map { _1[:score] }) { |a, b| assert_in_delta a, b, 1e-5 }
  end

  def copies(model, folder)
    file = model.save("#{folder}/m.keras")
    [Keras.load_model(file), Tf.load_model(file), Tf.load_model(model.export("#{folder}/m")), model.dup,
     Marshal.load(Marshal.dump(model))]
  end
end
