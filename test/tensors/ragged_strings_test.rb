# frozen_string_literal: true

require "test_helper"
require "json"

# The string functions on batches, against what test/oracle/record_ragged.py got from Python.
class RaggedStringsTest < Minitest::Test
  File.foreach("#{ROOT}/test/fixtures/ragged_strings.jsonl").with_index do |line, index|
    name, (input, *others), keywords, expected = JSON.parse(line, symbolize_names: true)

    define_method(:"test_#{name}_#{index}") do
      value = input.is_a?(Hash) ? Tf::Ragged.constant(input[:ragged]) : Tf.constant(input)
      spec = (input.is_a?(Hash) ? Tf::RaggedTensorSpec : Tf::TensorSpec).new([nil] * value.shape.size, value.dtype)
      call = ->(x) { Tf::Strings.public_send(name, x, *others, **keywords) }

      [call, Tf.function(input_signature: [spec], &call)].each do |function|
        result = function.call(value)

        assert_equal expected, result.is_a?(Array) ? result.map(&:value) : result.value
      end
    end
  end

  def test_one_string_gives_a_vector_also_where_the_rank_is_unknown
    traced = Tf.function(input_signature: [Tf::TensorSpec.new(nil, :string)]) { Tf::Strings.split(_1) }

    assert_tensor %w[a b], :string, traced.call("a b")
  end

  def test_empty_batches
    none = Tf.zeros([0], dtype: :string)
    results = [Tf::Strings.split(none), Tf::Strings.bytes_split(none), Tf::Strings.unicode_split(none, "UTF-8"),
               Tf::Strings.ngrams(Tf::Strings.split(none), 2)]

    assert_equal [[]] * 4, results.map(&:to_a)
    assert_equal [[]], Tf::Strings.ngrams(Tf::Strings.split([""]), 2).to_a
    assert_equal [""], Tf::Strings.reduce_join(Tf::Strings.split([""]), axis: -1).value
  end

  def test_joining_keeps_the_separators_after_empty_strings
    lines = [",a,b", ",,", "", "a,,"]

    assert_equal lines, Tf::Strings.reduce_join(Tf::Strings.split(lines, sep: ","), axis: -1, separator: ",").value
  end

  def test_a_padded_row_does_not_depend_on_its_batch
    grams = [["", ""], ["", "a"]].map { Tf::Strings.ngrams(Tf::Strings.split(_1), 2, pad_values: "_").to_a }

    assert_equal [[["_ _"], ["_ _"]], [["_ _"], ["_ a", "a _"]]], grams
  end

  def test_a_ragged_tensor_joins_only_its_last_axis
    assert_refused(/pass axis: -1/, Tf::UnimplementedError) { Tf::Strings.reduce_join(Tf::Strings.split(["a"])) }
  end
end
