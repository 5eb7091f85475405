# frozen_string_literal: true

require "test_helper"

# How parse_example pads a FixedLenSequenceFeature.
class ExampleSequencesTest < Minitest::Test
  def test_sequences_are_padded_as_the_op_pads_them
    [[], [{}], [{a: []}, {}], [{a: [1, 2, 3, 4]}, {}, {a: [5, 6]}]].product([[], [2], [1, 2]]) do |rows, shape|
      records = Tf.constant(Tf::IO.serialize_example(rows), dtype: :string)
      features = {a: Tf::IO::FixedLenSequenceFeature.new(shape, :int64, allow_missing: true, default_value: -1)}
      parse = ->(batch) { Tf::IO.parse_example(batch, features)[:a] }
      traced = Tf.function(input_signature: [Tf::TensorSpec.new([nil], :string)], &parse)
      attrs = {num_sparse: 0, sparse_types: [], ragged_value_types: [], ragged_split_types: []}
      *, by_op, _values, _splits = Tf::RawOps.parse_example_v2(
        records, [], [], ["a"], [], [Tf.constant(-1, dtype: :int64)], dense_shapes: [[nil, *shape]], **attrs
      )

      assert_equal by_op * 2, [parse.call(records), traced.call(records)]
    end
  end

  def test_a_sequence_needs_a_known_rank
    features = {a: Tf::IO::FixedLenSequenceFeature.new([], :int64, allow_missing: true)}
    parse = Tf.function(input_signature: [Tf::TensorSpec.new(nil, :string)]) { Tf::IO.parse_example(_1, features) }

    assert_refused(/known rank/) { parse.concrete_function }
  end

  def test_a_sequence_needs_whole_items
    records = Tf::IO.serialize_example([{a: [1, 2, 3, 4]}, {a: [5]}])
    parse = ->(batch) { Tf::IO.parse_example(batch, {a: Tf::IO::FixedLenSequenceFeature.new([2], :int64, true)}) }

    [parse, Tf.function(&parse)].each do |parser|
      assert_refused(/feature \W+a\W+ needs a multiple of 2/) { parser.call(Tf.constant(records)) }
    end
  end

  def test_padding_that_no_memory_holds_raises
    assert_equal ["TensorFlow::ResourceExhaustedError"] * 2, in_child(<<~RUBY, deadline: 120)
      records = Tf.constant([Tf::IO.serialize_example({a: [1] * 1_000_000}), *[""] * 1_000_000])
      parse = ->(batch) { Tf::IO.parse_example(batch, {a: Tf::IO::FixedLenSequenceFeature.new([], :int64, true)}) }
      [parse, Tf.function(&parse)].map do |parser|
        parser.call(records)
      rescue Tf::Error => e
        e.class.name
      end
    RUBY
  end
end
