# frozen_string_literal: true

require "test_helper"

class KerasRecordedTest < Minitest::Test
  Keras = Tf::Keras
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze
  # Their one argument is a list of tensors.
  MERGES = %w[Add Average Concatenate Maximum Minimum Multiply Subtract].freeze

  def self.recorded(file)
    File.foreach("#{FIXTURES}/#{file}.jsonl").with_index do |line, index|
      record = JSON.parse(line)
      define_method(:"test_#{file}_#{index}_#{record["subject"]["class_name"]}") do
        check = yield
        instance_exec(record, &check)
      end
    end
  end

  recorded("layers") do
    lambda do |record|
      layer = Keras::Layers.get(record["subject"])
      merges = MERGES.include?(record["subject"]["class_name"])
      tensors = (merges ? record["arguments"].first : record["arguments"]).map { Tf.constant(_1) }
      arguments = merges ? [tensors] : tensors
      layer.tap { _1.call(*arguments) }.set_weights(record["weights"])

      assert_all_close record["outputs"].first, with_unknown_sizes(layer, arguments)
      [false, true].zip(record["outputs"]) do |training, wanted|
        assert_all_close wanted, layer.call(*arguments, training:)
      end
      assert_all_close record["after"], layer.get_weights
      assert_equal layer.get_config, layer.class.from_config(JSON.parse(layer.get_config.to_json)).get_config
    end
  end

  recorded("optimizers") do
    lambda do |record|
      [->(&step) { step }, ->(&step) { Tf.function(jit_compile: true, &step) }].each do |wrap|
        optimizer = Keras::Optimizers.get(record["subject"])
        variables = record["start"].map { Tf::Variable.new(_1) }
        step = wrap.call { |count| optimizer.apply(variables.map { Tf.sin((_1 * 3) + count) }, variables) }
        10.times { step.call(Tf.constant(_1.to_f)) }

        assert_all_close record["end"], variables
      end
    end
  end

  recorded("measures") do
    lambda do |record|
      measure = (record["subject"]["module"].include?("losses") ? Keras::Losses : Keras::Metrics).get(record["subject"])
      results = [nil, record["weights"]].map { measure.call(record["labels"], record["scores"], sample_weight: _1) }

      assert_all_close record["results"], results
    end
  end

  def test_a_model_from_python_predicts_and_trains_on_as_it_does_there
    record = JSON.load_file("#{FIXTURES}/mixed.json")
    model = Keras.load_model("#{FIXTURES}/mixed.keras")

    assert_all_close record["predictions"], model.predict(record["x"])
    history = model.fit(record["x"], record["y"], batch_size: 3, epochs: 3, verbose: 0, shuffle: false).history

    assert_equal record["history"].keys.sort, history.keys.sort
    history.each { |name, values| assert_close record["history"][name], values, 1e-4, name }
  end

  private

  def assert_all_close(expected, actual)
    return assert_close(expected, actual, 1e-4) unless actual.is_a?(Array)

    expected.zip(actual) { |wanted, found| assert_close wanted, found, 1e-4 }
  end

  # The batch is open, and a recurrent layer's steps too.
  def with_unknown_sizes(layer, arguments)
    open = layer.respond_to?(:return_sequences) ? 2 : 1
    loose = ->(x) { x.is_a?(Array) ? x.map(&loose) : Tf::TensorSpec.new(([nil] * open) + x.shape.drop(open), x.dtype) }
    Tf.function(input_signature: loose.call(arguments)) { |*inputs| layer.call(*inputs) }.call(*arguments)
  end
end
