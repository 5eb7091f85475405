# frozen_string_literal: true

require "test_helper"
require "json"

# Padding, buckets, windows and the steps that combine datasets, on TensorFlow's ops and on streams from Ruby.
class DataStepsTest < Minitest::Test
  Dataset = Tf::Data::Dataset
  LENGTHS = [3, 1, 6, 2, 4, 7, 1].freeze
  # From test/oracle/record_datasets.py.
  PYTHON = File.readlines("#{__dir__}/../fixtures/python_datasets.jsonl").to_h do |line|
    JSON.parse(line).then { [_1["name"], _1] }
  end
  Pair = Struct.new(:ids, :size_of)

  def test_they_agree_with_python
    sources.each do |rows|
      cases(rows).each do |name, dataset|
        assert_equal PYTHON.fetch(name)["elements"], flat(dataset), "#{name} of #{rows.inspect}"
        assert_equal [PYTHON[name]["size"]], [dataset.cardinality], name if rows.cardinality
      end
    end
  end

  def test_windows_agree_with_python
    recorded("windows").each do |(size, shift, stride, drop_remainder), python|
      [Dataset.range(7), Dataset.from_enumerable(0...7)].each do |numbers|
        windows = numbers.window(size, shift:, stride:, drop_remainder:)

        assert_equal python["elements"], flat(windows.interleave { _1.batch(9) })
        assert_equal python["size"], windows.cardinality if numbers.cardinality
      end
    end
  end

  def test_interleave_agrees_with_python
    recorded("interleaved").product(sources).each do |((cycle_length, block_length), python), rows|
      mixed = rows.interleave(cycle_length:, block_length:) { Dataset.from_tensor_slices(_1).skip(1) }

      assert_equal python["elements"], flat(mixed)
    end
  end

  def test_windows_of_structures
    windows = Dataset.from_tensor_slices([1, 2, 3], {name: %w[a b c]}).window(2)
    batches = windows.take(5).interleave(cycle_length: 1) { |x, rest| Dataset.zip(x, rest).batch(2) }

    assert_equal [[[1, 2], %w[a b]], [[3], %w[c]]], flat(batches)
    assert_refused(/interleave/) { windows.skip(1).batch(2) }
  end

  def test_structs_keep_their_class
    sources.each do |rows|
      pairs = rows.map { Pair.new(_1, Tf.size(_1)) }
      buckets = pairs.bucket_by_sequence_length(bucket_boundaries: [], bucket_batch_sizes: [2], &:size_of)

      assert_equal [1, 0, 0], pairs.concatenate(pairs).padded_batch(2).unbatch.skip(1).first.ids.value
      assert_equal [3, 1], buckets.first.size_of.value
    end
  end

  def test_ragged_and_sparse_batches_come_apart
    sources.each do |rows|
      assert_equal flat(rows), flat(rows.ragged_batch(3).unbatch)
      sparse = rows.map { Tf::Sparse.from_dense(_1) }
      buckets = sparse.bucket_by_sequence_length(bucket_boundaries: [], bucket_batch_sizes: [2], no_padding: true) { 0 }

      assert_equal [1, 0, 0], Tf::Sparse.to_dense(buckets.unbatch.skip(1).first).value
      assert_refused(/cannot be padded/) { sparse.padded_batch(2).first }
    end
  end

  def test_sizes_may_be_far_larger_than_the_data
    sources.product([true, false]).each do |rows, drop_remainder|
      batches = [rows.padded_batch(2**60, drop_remainder:), rows.window(2**60, drop_remainder:),
                 bucket(rows, bucket_boundaries: [], bucket_batch_sizes: [2**60], drop_remainder:)]

      assert_equal [drop_remainder ? 0 : 1] * 3, batches.map(&:count)
      assert_raises(Tf::Error, RangeError) { rows.padded_batch(2, padded_shapes: [2**50]).first }
    end
    assert_equal 7, Dataset.range(7).batch(2).unbatch.shuffle(10**9).count
  end

  def test_a_huge_batch_after_a_map_and_a_huge_repeat_of_nothing_end
    assert_equal [[[1, 2, 3]], [[0, 1, 2]], 0, 1, 0], in_child(<<~RUBY, deadline: 60)
      rows = Tf::Data::Dataset.range(3)
      mapped = rows.map { _1 + 1 }
      [mapped.batch(2**40).each.map(&:value), rows.ragged_batch(2**40).each.map(&:value),
       mapped.batch(2**40, drop_remainder: true).count, mapped.batch(2**40).cardinality, rows.take(0).repeat(2**40).count]
    RUBY
  end

  def test_a_huge_repeat_ends_when_everything_is_skipped
    assert_equal [0, 0], in_child(<<~RUBY, deadline: 60)
      [3, -1].map { |count| Tf::Data::Dataset.range(3).skip(count).repeat(2**40).count }
    RUBY
  end

  def test_a_file_cache_repeats_after_its_source_has_emptied
    Dir.mktmpdir do |folder|
      Dataset.range(2).cache("#{folder}/cache").to_a

      assert_equal [0, 1] * 3, Dataset.range(0).cache("#{folder}/cache").repeat(3).each.map(&:value)
    end
  end

  def test_bad_arguments
    sources.each do |rows|
      assert_refused(/longer than/) { rows.padded_batch(2, padded_shapes: [2]).first }
      assert_refused(/rank/) { rows.padded_batch(2, padded_shapes: [2, 2]).first }
      assert_refused(/padding_values/) { rows.padded_batch(2, padding_values: "x").first }
      assert_refused(/scalar/) { rows.unbatch.unbatch.first }
      assert_refused(/must give a Dataset/) { rows.interleave { _1 }.first }
      assert_refused(/one more/) { bucket(rows, bucket_batch_sizes: [1]) }
      assert_refused(/below the last/) { bucket(rows, bucket_boundaries: [2, 4], pad_to_bucket_boundary: true).to_a }
      assert_refused(/weights/) { Dataset.sample_from_datasets([rows, rows], [1, Float::NAN]) }
    end
    assert_refused(/differ in structure or dtype/) { Dataset.range(1).concatenate(Dataset.from_tensors("a")) }
  end

  def test_threads_fork_cache_and_fit
    sources.each do |rows|
      mixed = Dataset.sample_from_datasets([bucket(rows), rows.window(1).interleave { _1.batch(1) }], seed: 1).cache
      results = Array.new(3) { Thread.new { flat(mixed) } }.map(&:value)
      child = fork { exit!(flat(bucket(rows)) == PYTHON["buckets"]["elements"]) }

      assert_equal 1, results.uniq.size
      assert_predicate Process.wait2(child).last, :success?
    end
    layers = Tf::Keras::Layers
    model = Tf::Keras::Sequential.new([layers::Embedding.new(8, 1), layers::GlobalAveragePooling1D.new])
    model.compile(optimizer: :sgd, loss: :mse)
    sources.each do |rows|
      batches = rows.map { [_1, [1.0]] }.padded_batch(3).cache

      assert_operator(*model.fit(batches, epochs: 2, verbose: 0)[:loss].insert(1, :>))
    end
  end

  private

  def sources
    arrays = LENGTHS.map { [_1] * _1 }
    [Dataset.from_tensor_slices(LENGTHS).map { Tf.fill([_1], _1) }, Dataset.from_enumerable(arrays),
     Dataset.from_enumerable(arrays, output_signature: Tf::TensorSpec.new([nil], :int32))]
  end

  def flat(dataset) = dataset.each.map { |element| leaves(element) }
  def leaves(element) = Tf.const_get(:Dispatch)::Structure.flatten(element).map(&:value)
  def recorded(kind) = PYTHON.filter_map { |name, entry| [JSON.parse(name[/\[.*/]), entry] if name.start_with?(kind) }

  def bucket(rows, **options)
    rows.bucket_by_sequence_length(bucket_boundaries: [3, 8], bucket_batch_sizes: [2, 3, 1], **options) { Tf.size(_1) }
  end

  def cases(rows)
    pairs = rows.map { [{ids: _1, text: Tf::Strings.as_string(_1)}, Tf.size(_1)] }
    {
      "padded" => rows.padded_batch(3),
      "padded to a size" => rows.padded_batch(3, padded_shapes: [8], padding_values: -1, drop_remainder: true),
      "padded pairs" => pairs.padded_batch(4, padded_shapes: [{text: [nil], ids: [7]}, []],
                                              padding_values: [{ids: 9, text: "-"}, 0]),
      "buckets" => bucket(rows),
      "full buckets" => bucket(rows, drop_remainder: true, padding_values: -1),
      "buckets to the boundary" => bucket(rows, pad_to_bucket_boundary: true),
      "buckets of pairs" => pairs.bucket_by_sequence_length(element_length_func: ->(_, n) { n },
                                                            bucket_boundaries: [3], bucket_batch_sizes: [2, 3]),
      "unbatched" => pairs.padded_batch(3, drop_remainder: true).unbatch,
      "enumerated" => rows.enumerate(start: 5),
      "concatenated" => rows.concatenate(Dataset.from_tensors([8, 9]))
    }
  end
end
