# frozen_string_literal: true

require "test_helper"
require "pathname"
require "timeout"

# One dataset from several, or from many files.
class DataCombiningTest < Minitest::Test
  Dataset = Tf::Data::Dataset

  def test_hashes_join_by_key_and_not_by_order
    one = Dataset.zip(b: Dataset.range(1), a: Dataset.range(5, 6))
    other = Dataset.zip(a: Dataset.range(6, 7), b: Dataset.range(1, 2))

    [one.concatenate(other), other.concatenate(one), Dataset.sample_from_datasets([one, other]),
     one.concatenate(other).padded_batch(2, padded_shapes: {a: [], b: []}).unbatch].each do |joined|
      assert_equal [[5, 0], [6, 1]], joined.each.map { [_1[:a].value, _1[:b].value] }.sort
    end
  end

  def test_sampling_follows_weights_and_seeds
    [Dataset.from_tensors(1), Dataset.from_enumerable([1])].each do |one|
      parts = [Dataset.from_tensors(0).repeat, one.repeat, Dataset.from_tensors(9_999).repeat]
      fixed = Dataset.sample_from_datasets(parts, [3, 1, 0], seed: 1).take(1000)
      fresh = Dataset.sample_from_datasets(parts, seed: 1, rerandomize_each_iteration: true).take(40)

      assert_in_delta 250, flat(fixed).flatten.sum, 50
      assert_equal(*Array.new(2) { flat(fixed.take(40)) })
      refute_equal(*flat(fresh.repeat(2)).each_slice(40))
      stopping = Dataset.sample_from_datasets([parts.first, one], stop_on_empty_dataset: true, seed: 2)

      assert_nil stopping.cardinality
      assert_equal 1, flat(stopping).flatten.sum
    end
  end

  def test_leaving_an_interleave_closes_its_sources
    closed = 0
    endless = Enumerator.new do |out|
      loop { out << 1 }
    ensure
      closed += 1
    end
    mixed = Dataset.range(9).interleave(cycle_length: 3) { Dataset.from_enumerable(endless) }
    mixed.first(5)

    assert_equal 3, closed
    assert_raises(Timeout::Error) { Timeout.timeout(0.1) { mixed.count } }
    assert_raises(IOError) { Dataset.range(2).interleave { raise IOError }.first }
  end

  def test_list_files
    Dir.mktmpdir do |root|
      base = "#{root}/[a] {b}*"
      paths = %w[a.txt b.txt deep/c.txt].map { "#{base}/#{_1}" }
      paths.each { Tf::IO.write_file(_1, File.basename(_1)) }
      files = Dataset.list_files("**/*.txt", base:, shuffle: false)

      assert_equal paths, flat(files).flatten
      assert_equal paths.first(2), flat(Dataset.list_files([Pathname("#{root}/*/?.txt")], seed: 1)).flatten.sort
      assert_equal %w[a.txt b.txt c.txt], flat(files.interleave { Dataset.text_lines(_1) }).flatten
      assert_refused(/no files match/) { Dataset.list_files("#{base}/*.txt") }
    end
  end

  def test_interleaved_files_run_in_tensorflow_in_the_same_order
    with_files(%w[a1 a2 a3], [], %w[c1], %w[d1 d2]) do |files, root|
      in_ruby = Dataset.from_tensor_slices(flat(files).flatten)
      [[1, 1], [2, 2], [9, 1], [2, 2**40]].each do |cycle_length, block_length|
        lines = [files, in_ruby].map do |paths|
          paths.repeat(2).skip(1).interleave(cycle_length:, block_length:) { Dataset.text_lines(_1) }
        end

        assert_equal(*lines.map { flat(_1) })
      end
      lines = files.shuffle(4).interleave { Dataset.text_lines(_1).skip(1) }
      cached = lines.shuffle(10**9).map { _1 + "!" }.batch(2).cache("#{root}/cache").prefetch

      2.times { assert_equal %w[a2! a3! d2!], flat(cached).flatten.sort }
      assert_path_exists "#{root}/cache.index"
    end
  end

  def test_interleaved_files_are_shuffled_for_each_round
    with_files(*("a".."h").map { [_1] }) do |files|
      lines = files.shuffle(8, seed: 1).interleave(cycle_length: 1) { Dataset.text_lines(_1) }

      refute_equal(*flat(lines.repeat(2)).each_slice(8))
    end
  end

  def test_files_that_ruby_loads_are_not_all_loaded_at_once
    with_files(%w[a], %w[b], %w[c]) do |files|
      loaded = []
      lines = files.interleave(cycle_length: 1) { |path| Dataset.from_tensors((loaded << path.value).last) }

      assert_equal [lines.first.value], loaded.uniq
    end
  end

  def test_a_timeout_ends_an_endless_round_of_empty_files
    with_files([]) do |files|
      lines = files.repeat.interleave { Dataset.text_lines(_1) }

      assert_raises(Timeout::Error) { Timeout.timeout(0.2) { lines.first } }
    end
  end

  def test_flat_map_over_windows_points_to_interleave
    windows = Dataset.range(3).window(2)

    assert_refused(/interleave\(cycle_length: 1\)/) { windows.flat_map { _1.batch(2) } }
    assert_equal [0, 1, 2], windows.flat_map(&:to_a).map(&:value)
    assert_equal([0, 0, 1, 1], Dataset.range(2).flat_map { [_1.value] * 2 })
  end

  def test_a_stream_is_unbatched_by_rows
    batches = [{id: [1, 2], name: [%w[a], %w[b]]}, {id: [3], name: [%w[c]]}]
    rows = Dataset.from_enumerable(batches).unbatch.each.map { _1.values.map(&:value) }

    assert_equal [[1, %w[a]], [2, %w[b]], [3, %w[c]]], rows
    assert_refused(/must agree/) { Dataset.from_enumerable([{a: [1], b: [1, 2]}]).unbatch.first }
  end

  def test_counts_are_endless
    assert_equal [Float::INFINITY] * 2, [Dataset.counter, Dataset.range(1).repeat.enumerate].map(&:cardinality)
    assert_equal [[5], [3]], flat(Dataset.counter(start: 5, step: -2).take(2))
  end

  private

  def with_files(*contents)
    Dir.mktmpdir do |root|
      contents.each_with_index { |lines, index| File.write("#{root}/#{index}.txt", lines.join("\n")) }
      yield Dataset.list_files("*.txt", base: root, shuffle: false), root
    end
  end

  def flat(dataset) = dataset.each.map { [_1.value] }
end
