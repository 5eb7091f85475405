# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

class LookupTest < Minitest::Test
  include CheckedCalls

  Lookup = Tf::Lookup
  Pairs = Lookup::KeyValueTensorInitializer
  WHOLE_LINE = Lookup::TextFileIndex::WHOLE_LINE
  LINE_NUMBER = Lookup::TextFileIndex::LINE_NUMBER
  RECORDED = File.readlines("#{ROOT}/test/fixtures/tables.jsonl", encoding: "UTF-8")
                 .map { JSON.parse(_1, symbolize_names: true) }

  # Turns each word into a price, and weighs that.
  class Priced < Tf::Keras::Layer
    def initialize(**options)
      super
      @prices = Lookup::StaticHashTable.new(Pairs.new(%w[free pro], [1.0, 2.0]), 0)
    end

    def build(_shape) = @weight = add_weight(name: "weight", shape: [], initializer: "ones")
    def call(words) = @prices[words] * @weight
  end

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_tables_give_what_pythons_do_eagerly_and_traced
    RECORDED.reject { _1[:error] }.each do |recorded|
      table = recorded_table(recorded)
      traced = Tf.function(input_signature: [Tf::TensorSpec.new(nil, table.key_dtype)]) { table[_1] }

      assert_equal recorded.values_at(:values, :values, :size),
                   [table.lookup(recorded[:keys]), traced.call(recorded[:keys]), table.size].map(&:value), recorded
    end
  end

  def test_what_python_refuses_is_refused
    RECORDED.select { _1[:error] }.each do |recorded|
      assert_raises(Tf::InvalidArgumentError, Tf::FailedPreconditionError, recorded.to_s) { recorded_table(recorded) }
    end
  end

  def test_signatures
    pairs = checked(Pairs, :new, %w[a], [0], :string, :int64)
    lines = checked(Lookup::TextFileInitializer, :new, write("a\n"), :string, WHOLE_LINE, :int64, LINE_NUMBER)
    tables = [checked(Lookup::StaticHashTable, :new, pairs, default_value: -1),
              checked(Lookup::StaticVocabularyTable, :new, lines, 2, name: :words)]
    [pairs, lines, *tables].each { read _1, :key_dtype, :value_dtype }
    tables.each { |one| read one, :name, :size, :inspect }
    tables.product(%i[lookup []]) { |one, name| checked one, name, "a" }
    read tables.first, :default_value, :export
  end

  def test_export_gives_each_key_with_its_value
    assert_equal({"free" => 0, "pro" => 1}, plans.export.map(&:to_a).transpose.to_h)
  end

  def test_ragged_and_sparse_keys_keep_their_layout
    ragged = Tf::Ragged.constant([[%w[pro team], []], [%w[free]]])
    sparse = Tf::SparseTensor.new([[0, 1], [2, 0]], %w[team pro], [3, 2])
    {plans => -1, vocabulary => 2}.each do |table, other|
      [checked(table, :lookup, ragged), Tf.function { table[_1] }.call(ragged)].each do |found|
        assert_equal [[[1, other], []], [[0]]], found.to_a
      end

      assert_equal [[0, other], [0, 0], [1, 0]], Tf::Sparse.to_dense(checked(table, :lookup, sparse)).value
    end
  end

  def test_a_trace_knows_the_shape_of_the_values
    shapes = []
    Tf.function { |keys| shapes = [plans, vocabulary].map { _1[keys].shape } and keys }
      .concrete_function(Tf::TensorSpec.new([nil, 3], :string))

    assert_equal [[nil, 3]] * 2, shapes
  end

  def test_a_table_made_in_a_trace_lives_as_long_as_the_trace
    ids = Tf.function do |keys|
      Lookup::StaticHashTable.new(Pairs.new(%w[a b], Tf.range(2) + 5), 0).lookup(keys)
    end
    ids.call(Tf.constant(%w[a]))
    GC.start

    assert_equal [[6], 1], [ids.call(Tf.constant(%w[b])).value, ids.trace_count]
    assert_refused(/values must be known when the table is made/) do
      Tf.function { |values| Pairs.new(%w[a], values) }.call(Tf.constant([1]))
    end
  end

  def test_in_a_dataset
    table = vocabulary
    ids = Tf::Data::Dataset.from_tensor_slices(%w[pro x free]).map { table[_1] }.batch(3)

    assert_equal [1, 2, 0], ids.first.value
  end

  def test_a_gradient_passes_a_lookup_in_a_traced_loop
    prices = Lookup::StaticHashTable.new(Pairs.new([0, 1], [3.0, 5.0]), 0)
    product = Tf.function do |x|
      Tf.while_loop(->(i, _) { i < 2 }, ->(i, y) { [i + 1, y * prices[i]] }, [0, x]).last
    end
    both = Tf.function { |x| gradient_of(x) { product.call(x) } }

    assert_equal [15, 15], [gradient_of(Tf.constant(1.0), &product), both.call(Tf.constant(1.0))].map(&:value)
  end

  def test_a_layer_with_a_table_trains_and_copies
    model = Tf::Keras::Sequential.new([Tf::Keras::Input([1], dtype: :string), Priced.new])
    model.compile(optimizer: Tf::Keras::Optimizers::SGD.new(0.1), loss: :mse)
    model.fit([%w[free], %w[pro]], [[3.0], [6.0]], epochs: 20, verbose: 0)

    [model, model.dup, Marshal.load(Marshal.dump(model))].each do |copy|
      assert_close [[6.0], [0.0]], copy.predict([%w[pro], %w[team]], verbose: 0), 1e-4
    end
  end

  def test_copies_hold_the_same
    [plans, vocabulary, Lookup::StaticVocabularyTable.new(nil, 9)].each do |table|
      [table.dup, Marshal.load(Marshal.dump(table))].each do |copy|
        assert_equal [table.inspect, table[%w[pro x]]], [copy.inspect, copy[%w[pro x]]]
      end
    end
  end

  def test_the_first_version_of_marshal_data_opens
    tables = Marshal.load(File.binread("#{ROOT}/test/fixtures/stored/tables1.marshal")) # rubocop:disable Security/MarshalLoad

    assert_equal [[1, -1], [1, 2]], tables.map { _1[%w[pro team]].value }
  end

  def test_a_forked_child_uses_the_parents_table
    assert_equal [[7, 0], [7, 0], [7, 0], ["a"]], in_child(<<~RUBY)
      table = Tf::Lookup::StaticHashTable.new(Tf::Lookup::KeyValueTensorInitializer.new(%w[a], [7]), 0)
      keys = Tf.constant(%w[a b])
      traced = Tf.function { table[_1] }.tap { _1.call(keys) }
      dataset = Tf::Data::Dataset.from_tensor_slices(keys).map { table[_1] }
      forked { [table[keys], traced.call(keys), dataset.batch(2).first, table.export.first].map(&:value) }
    RUBY
  end

  def test_a_table_is_freed_with_its_object
    assert_flat_memory "Tf::Lookup::StaticHashTable.new(pairs, 0); GC.start if index % 5 == 0", 60,
                       setup: "pairs = Tf::Lookup::KeyValueTensorInitializer.new(Tf.range(50_000), Tf.range(50_000))"
  end

  def test_a_file_is_read_once_and_may_come_from_windows
    path = write("\uFEFFruby\r\nzig\r\n\r\n".encode("UTF-16LE"))
    table = Lookup::StaticHashTable.new(Lookup::TextFileInitializer.new(path, :string, 0, :int64, LINE_NUMBER), -1)
    File.delete(path)

    assert_equal [0, 1], table[%w[ruby zig]].value
  end

  def test_a_bad_file_is_named_with_its_line
    assert_refused(/line 2 of .* has no column 1 with the delimiter "\\t": "b,2"/) { columns("a\t1\nb,2\n") }
    assert_refused(/line 3 of .* has "2.5", which is no int64/) { columns("a\t1\nb\t2\nc\t2.5\nd\tx\n") }
    assert_refused(/vocab_size is 3, and .* has 1 lines/) { columns("a\t1\n", vocab_size: 3) }
    assert_refused(/value_index_offset/, Tf::UnimplementedError) { columns("a\t1\n", value_index_offset: 1) }
    missing = Lookup::TextFileInitializer.new("#{@folder}/none", :string, 0, :string, 1)

    assert_refused(/no vocabulary file/, Tf::NotFoundError) { Lookup::StaticHashTable.new(missing, "") }
  end

  def test_bad_arguments
    assert_refused(/keys: expected string, got a tensor of int32/) { plans[Tf.constant(1)] }
    assert_refused(/default_value: /) { Lookup::StaticHashTable.new(Pairs.new(%w[a], [1]), "none") }
    assert_refused(/must be a KeyValueTensorInitializer/) { Lookup::StaticHashTable.new({"a" => 1}, 0) }
    assert_refused(/keys are string, int64 or int32, got float/) { Pairs.new([1.5], [1]) }
    assert_refused(/int64 values, got string and int32/) { Lookup::StaticVocabularyTable.new(Pairs.new(%w[a], [0]), 1) }
    assert_raises(ArgumentError) { Pairs.new(%w[a], [0], dtype: :int64) }
  end

  private

  def plan_ids = Pairs.new(%w[free pro], [0, 1], value_dtype: :int64)
  def plans = Lookup::StaticHashTable.new(plan_ids, -1)
  def vocabulary = Lookup::StaticVocabularyTable.new(plan_ids, 1)
  def write(text) = "#{@folder}/words.txt".tap { File.binwrite(_1, text) }

  def columns(text, **options)
    Lookup::StaticHashTable.new(Lookup::TextFileInitializer.new(write(text), :string, 0, :int64, 1, **options), 0)
  end

  def recorded_table(recorded)
    initializer = case recorded[:initializer]
                  in nil then nil
                  in {text:, **rest} then Lookup::TextFileInitializer.new(write(text), **rest)
                  in pairs then Pairs.new(**pairs)
                  end
    Lookup.const_get(recorded[:table]).new(initializer, **recorded[:arguments])
  end
end
