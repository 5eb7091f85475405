# frozen_string_literal: true

require "test_helper"

# Ragged and sparse elements, on TensorFlow's ops and in Ruby's streams.
class DatasetCompositesTest < Minitest::Test
  Dataset = Tf::Data::Dataset
  ROWS = [[1, 2], [], [3]].freeze
  NESTED = [[[1], [2, 3]], [], [[]]].freeze
  DENSE = [[0, 5], [0, 0], [7, 8]].freeze

  def ragged(rows) = Tf::Ragged.constant(rows)
  def plain(x) = x.is_a?(Tf::SparseTensor) ? Tf::Sparse.to_dense(x).value : x.value
  def read(dataset) = dataset.each.map { |element| element.is_a?(Array) ? element.map { plain(_1) } : plain(element) }
  def streamed(dataset) = Dataset.from_enumerable(dataset, output_signature: dataset.element_spec)
  def slices = Dataset.from_tensor_slices(ragged(ROWS), ragged(NESTED), Tf::Sparse.from_dense(DENSE), [7, 8, 9])

  # Two rows and three values: the splits are as long as the values, so slicing those would pass unnoticed.
  def test_slices_are_rows
    assert_equal [[1], [2, 3]], read(Dataset.from_tensor_slices(ragged([[1], [2, 3]])))
    assert_equal [ROWS, NESTED, DENSE, [7, 8, 9]].transpose, read(slices)
    assert_equal 3, slices.cardinality
    assert_refused(/first dimensions must agree/) { Dataset.from_tensor_slices(ragged(ROWS), [1, 2]) }
    assert_refused(/rank 2 or more/) { Dataset.from_tensor_slices(Tf::Sparse.from_dense([1])) }
  end

  def test_batches_are_whole_again
    expected = [0..1, 2..2].map { |range| [ROWS, NESTED, DENSE, [7, 8, 9]].map { _1[range] } }

    [slices, streamed(slices)].each do |dataset|
      assert_equal expected, read(dataset.batch(2))
      assert_equal expected.first(1), read(dataset.batch(2, drop_remainder: true))
      assert_equal [expected.transpose.first], read(dataset.batch(2).map { |rows, *| rows }.batch(2))
    end
  end

  def test_specs
    expected = [Tf::RaggedTensorSpec.new([nil], :int32), Tf::RaggedTensorSpec.new([nil, nil], :int32),
                Tf::SparseTensorSpec.new([2], :int32), Tf::TensorSpec.new([], :int32)]

    assert_equal expected, slices.element_spec
    assert_equal [[2, nil], [2, nil, nil], [2, 2], [2]], slices.batch(2, drop_remainder: true).element_spec.map(&:shape)
    assert_equal Tf::RaggedTensorSpec.new([3, nil], :int32), Dataset.from_tensors(ragged(ROWS)).element_spec
    assert_equal [ROWS], read(Dataset.from_tensors(ragged(ROWS)))
  end

  def test_other_steps_pass_them_along
    [slices, streamed(slices)].each do |dataset|
      kept = dataset.filter { |_, nested| nested.nrows > 0 }.map { |_, nested, bag| [nested[...1], bag] }

      assert_equal [[[[1]], [0, 5]], [[[]], [7, 8]]] * 2, read(kept.cache.repeat(2).prefetch(1))
      assert_equal read(dataset).sort_by(&:last), read(dataset.shuffle(3)).sort_by(&:last)
    end
  end

  def test_ragged_batches
    texts = ["a b", "", "c"]

    [Dataset.from_tensor_slices(texts), Dataset.from_enumerable(texts)].each do |dataset|
      words = dataset.map { |text| [Tf::Strings.split(text), text] }

      assert_equal [[[%w[a b], []], texts[0..1]], [[%w[c]], %w[c]]], read(words.ragged_batch(2))
      assert_equal :int32, words.ragged_batch(2, row_splits_dtype: :int32).first.first.row_splits.dtype
    end
    squares = Dataset.range(1, 3).map { |n| Tf.fill(Tf.stack([n, n]), 1) }

    assert_equal [[[[1]], [[1, 1], [1, 1]]]], read(squares.ragged_batch(2))
  end

  def test_a_signature_converts_arrays
    output_signature = {rows: Tf::RaggedTensorSpec.new([nil, nil], :int32)}
    dataset = Dataset.from_enumerable(NESTED.map { {rows: _1} }, output_signature:)

    assert_equal NESTED, dataset.batch(3).first[:rows].to_a
  end

  def test_a_forked_child_reads_slices
    assert_equal [ROWS], in_child(<<~RUBY)
      dataset = Tf::Data::Dataset.from_tensor_slices(Tf::Ragged.constant(#{ROWS})).batch(3)
      forked { dataset.each.map(&:to_a) }
    RUBY
  end

  def test_keras_refuses_them
    keras = Tf::Keras
    model = keras::Sequential.new([keras::Input([nil]), keras::Layers::Embedding.new(4, 2)])
    model.compile(optimizer: "sgd", loss: "mse")
    rows = ragged([[1], [2, 3]])
    splitter = keras::Sequential.new([keras::Layers::Lambda.new(->(x) { Tf::RaggedTensor.from_tensor(x) })])

    [-> { model.call(rows) }, -> { model.predict(rows) }, -> { model.fit(rows, [1, 2], verbose: 0) },
     -> { model.fit([[1], [2]], rows, verbose: 0) }, -> { splitter.predict([[1.0], [2.0]], batch_size: 1) },
     -> { model.fit(Dataset.from_tensor_slices(rows, [1, 2]).batch(2), verbose: 0) },
     -> { model.fit(Dataset.from_tensor_slices([[1], [2]], rows).batch(2), verbose: 0) }]
      .each { |call| assert_refused(/to_tensor/, &call) }
  end
end
