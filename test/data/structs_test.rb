# frozen_string_literal: true

require "test_helper"

class StructElementsTest < Minitest::Test
  Dataset = Tf::Data::Dataset
  Row = Struct.new(:id, :score)
  SPEC = Row.new(Tf::TensorSpec.new([], :int32), Tf::TensorSpec.new([], :float))

  def row(id, score) = Row.new(Tf.constant(id), Tf.constant(score))

  # Struct#== also compares the classes.
  def values(dataset) = dataset.each.map { |element| element.class.new(*element.to_a.map(&:value)) }

  def native = Dataset.from_tensor_slices(row([1, 2], [0.5, 1.5]))
  def streamed = Dataset.from_enumerable([row(1, 0.5), row(2, 1.5)])
  def declared = Dataset.from_enumerable([Row.new(1, 0.5), Row.new(2, 1.5)], output_signature: SPEC)

  %i[native streamed declared].each do |source|
    define_method(:"test_#{source}_steps") do
      rows = send(source)

      assert_equal SPEC, rows.element_spec
      assert_equal [Row.new([1, 2], [0.5, 1.5])], values(rows.batch(2))
      assert_equal [Row.new(2, 1.5)], values(rows.filter { _1.id > 1 })
      assert_equal [Row.new(0.5, 7)], values(rows.map { Row.new(_1.score, 7) }.take(1))
      assert_equal [1, 2], rows.shuffle(9).prefetch.each.map { _1.id.to_i }.sort
    end

    define_method(:"test_#{source}_cache_is_not_changed_by_its_reader") do
      cached = send(source).cache
      2.times { cached.each { _1.id = nil } }

      assert_equal [Row.new(1, 0.5), Row.new(2, 1.5)], values(cached)
    end

    define_method(:"test_#{source}_zip_takes_a_struct_of_datasets") do
      zipped = Dataset.zip(Row.new(Dataset.range(5, 9), send(source).map(&:score)))

      assert_equal [Row.new(5, 0.5), Row.new(6, 1.5)], values(zipped)
      assert_equal %i[int64 float], zipped.element_spec.to_a.map(&:dtype)
    end
  end

  def test_zip_refuses_a_struct_of_anything_else
    endless = Row.new(Dataset.range(1))
    endless.score = endless

    assert_refused(/zip takes datasets, got Integer/) { Dataset.zip(Row.new(Dataset.range(1), 2)) }
    assert_refused(/contains itself/) { Dataset.zip(endless) }
  end

  def test_a_struct_of_settings_may_hold_a_dataset
    seen = nil
    Tf.function { |settings| Tf.constant(seen = settings.score) }.call(Row.new(Dataset.range(1), 2))

    assert_instance_of Integer, seen
  end

  def test_a_file_cache
    Dir.mktmpdir do |folder|
      cached = native.cache("#{folder}/rows")

      2.times { assert_equal [Row.new(1, 0.5), Row.new(2, 1.5)], values(cached) }
    end
  end

  def test_changing_the_given_struct_changes_no_dataset
    given = row([1], [0.5])
    sliced = Dataset.from_tensor_slices(given)
    whole = Dataset.from_tensors(given)
    given.id = Tf.constant([9])

    assert_equal [[Row.new(1, 0.5)], [Row.new([1], [0.5])]], [values(sliced), values(whole)]
  end

  def test_a_source_may_fill_one_struct_again_and_again
    reused = Row.new(nil, [nil])
    source = Enumerator.new do |out|
      2.times do |id|
        reused.id = reused.score[0] = Tf.constant(id)
        out << reused
      end
    end
    batch = Dataset.from_enumerable(source).batch(2).first

    assert_equal [[0, 1], [0, 1]], [batch.id.value, batch.score.first.value]
  end

  def test_an_array_of_structs_is_not_sliced_by_column
    records = Array.new(4) { row([1, 2], [0.5, 1.5]) }

    assert_refused(/got records \(an Array of Structs\)/) { Dataset.from_tensor_slices(records) }
  end

  def test_a_struct_of_plain_values_needs_a_signature
    assert_refused(/cannot convert an instance of/) { Dataset.from_enumerable([Row.new(1, 2)]).first }
  end
end
