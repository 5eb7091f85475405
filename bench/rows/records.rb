# frozen_string_literal: true

require "tmpdir"

# Raw records through an exported model that holds its own preprocessing.
module Rows
  def self.passenger(number)
    {age: rand(80), fare: rand, siblings: rand(4), parents: rand(3),
     sex: "sex#{number % 2}", cabin: "cabin#{number % 3}", port: "port#{number % 3}"}
  end

  row(:record, "one raw record through an exported FeatureSpace", 5) do |size|
    records = Array.new(100) { passenger(_1) }
    space = Tf::Keras::FeatureSpace.infer(records).adapt(records)
    layers = [Tf::Keras::Layers::Dense.new(16, :relu), Tf::Keras::Layers::Dense.new(1, :sigmoid)]
    model = Dir.mktmpdir { |folder| Tf.load_model(Tf::Keras::Sequential.new([space, *layers]).export(folder)) }
    given = Array.new(size) { passenger(_1) }
    -> { model.predict_records(given) }
  end
end
