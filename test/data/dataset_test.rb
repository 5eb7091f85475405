# frozen_string_literal: true

require "test_helper"
require "pathname"
require "zlib"

class DatasetTest < Minitest::Test
  Dataset = Tf::Data::Dataset

  def values(dataset) = dataset.to_a.map { |element| element.is_a?(Array) ? element.map(&:value) : element.value }

  # Each step means the same on TensorFlow's ops and on a stream from Ruby.
  {native: ->(count) { Dataset.range(count) },
   streamed: ->(count) { Dataset.from_enumerable(0...count) }}.each do |kind, numbers|
    define_method(:"test_#{kind}_steps") do
      five = numbers.call(5)

      assert_equal [[0, 1], [2, 3], [4]], values(five.batch(2).prefetch)
      assert_equal [[0, 1], [2, 3]], values(five.batch(2, drop_remainder: true))
      assert_equal [[0, 0], [2, 4], [4, 16]], values(five.filter { (_1 % 2).eq(0) }.map { |x| [x, x * x] })
      assert_equal [3, 4, 0], values(five.repeat.skip(3).take(3))
      assert_equal [1, 3], values(five.shard(2, 1))
      assert_equal [1, 3], values(five.shard(Tf.constant(2), Tf.constant(1)))
      assert_empty values(five.skip(-1).repeat)
      assert_equal [0, 1, 0, 1], values(five.take(2).repeat(2))
      assert_equal [[0, 7], [1, 8]], values(five.zip(Dataset.range(7, 9)))
      assert_equal [1, 3], values(Dataset.zip(five, five.skip(1)).map(num_parallel_calls: 2) { |a, b| a + b }.take(2))
    end

    define_method(:"test_#{kind}_shuffle") do
      passes = ->(**options) { numbers.call(20).shuffle(2**40, **options).then { [values(_1), values(_1)] } }

      assert_equal [[*0...20]] * 2, passes.call.map(&:sort)
      assert_equal [2, 1], [passes.call.uniq.size, passes.call(reshuffle_each_iteration: false).uniq.size]
      assert_equal passes.call(seed: 1), passes.call(seed: 1)
    end

    define_method(:"test_#{kind}_cache") do
      calls = Tf::Variable.new(0)
      cached = numbers.call(3).map { |x| calls.assign_add(1).then { x } }.cache

      assert_equal [[0, 1, 2], [0, 1, 2], 3], [values(cached), values(cached), calls.value]
    end
  end

  def test_tuples_rows_and_hashes
    assert_equal [[1, 2], [3, 4]], values(Dataset.from_tensor_slices([[1, 2], [3, 4]]))
    assert_equal [[[1, 2], 5], [[3, 4], 6]], values(Dataset.from_tensor_slices([[[1, 2], [3, 4]], [5, 6]]))
    assert_equal [[1, 3], [2, 4]], values(Dataset.from_tensor_slices([1, 2], [3, 4]))
    assert_equal [{a: Tf.constant(["x"])}], Dataset.from_tensor_slices({a: ["x"]}).batch(9).to_a
    assert_equal [[1, 2]], values(Dataset.from_tensors([1, 2]))
    assert_refused(/first dimensions must agree/) { Dataset.from_tensor_slices([1, 2], [3]) }
  end

  def test_enumerable_goes_by_the_values
    numbers = Tf::Data::Dataset.range(4)
    pairs = numbers.map { |x| [x, x % 2] }

    assert_equal [2, 2], [numbers.find { _1 > 1 }.value, numbers.count { _1 > 1 }]
    assert_equal [0, 1], numbers.repeat.take_while { _1 < 2 }.map(&:value)
    assert_equal [3], numbers.each.select { _1 > 2 }.map(&:value)
    assert_equal [true, false, true], [numbers.include?(3), numbers.all? { _1 > 0 }, numbers.any?]
    assert_equal({0 => 2, 1 => 2}, pairs.group_by { |_, label| label }.transform_values(&:size))
  end

  def test_select_and_reject_look_at_the_values
    four = Dataset.range(4)

    assert_equal [[2, 3], [0, 1]], [values(four.select { _1 > 1 }), values(four.reject { _1 > 1 })]
    assert_refused(/output_signature/) { Dataset.from_enumerable([1, 1.5]).batch(2).first }
  end

  def test_specs_and_sizes
    five = Dataset.range(5)

    assert_equal Tf::TensorSpec.new([nil], :int64), five.batch(2).element_spec
    assert_equal [3, Float::INFINITY, nil], [five.batch(2), five.repeat, five.filter { true }].map(&:cardinality)
    assert_refused(/batch_size must be an Integer of at least 1/) { Dataset.range(5).batch(0) }
    assert_refused(/not below/) { Dataset.range(5).shard(2, 2) }
  end

  def test_text_files_as_people_save_them
    Dir.mktmpdir do |folder|
      ["é\nb\n", "é\r\nb", "\uFEFFé\r\nb\r\n"].each_with_index { |text, index| File.write("#{folder}/#{index}", text) }
      File.binwrite("#{folder}/gz", Zlib.gzip("é\n"))

      assert_equal %w[é b] * 3, values(Dataset.text_lines(Dir.glob("#{folder}/[0-2]")))
      assert_equal %w[é], values(Tf::Data::TextLineDataset.new("#{folder}/gz", compression_type: :gzip))
      assert_refused(/absent/, Tf::NotFoundError) { Dataset.text_lines("#{folder}/absent").to_a }
      File.write("#{folder}/wide", "\uFEFFa\n".encode("UTF-16LE"))

      assert_refused(/UTF-16/) { Dataset.text_lines("#{folder}/wide").to_a }
    end
  end

  def test_lines_that_end_in_cr_alone_are_refused_rather_than_joined
    Dir.mktmpdir do |folder|
      File.write("#{folder}/mac.csv", "1,2\r3,4\r")
      File.write("#{folder}/one.csv", "1,2\r")

      assert_refused(/mac.csv ends its lines with CR alone/) { Dataset.text_lines(Pathname("#{folder}/mac.csv")) }
      assert_equal ["1,2"], values(Dataset.text_lines("#{folder}/one.csv"))
    end
  end

  def test_tf_records
    Dir.mktmpdir do |folder|
      records = Dataset.from_tensor_slices(["a", "\0b"]).engine.build
      Tf::RawOps.dataset_to_tf_record(input_dataset: records, filename: "#{folder}/r", compression_type: "")

      assert_equal ["a", "\0b"], values(Dataset.tf_records("#{folder}/r"))
      File.truncate("#{folder}/r", 30)

      assert_raises(Tf::DataLossError) { Dataset.tf_records("#{folder}/r").to_a }
    end
  end

  def test_a_stream_reads_only_what_is_asked_for_and_on_the_callers_thread
    readers = []
    endless = Dataset.from_enumerable(output_signature: [Tf::TensorSpec.new([1]), Tf::TensorSpec.new([], :int64)]) do
      1.step.lazy.map { |id| readers.push(Thread.current).then { [[id], id] } }
    end

    assert_equal [[[[1.0], [2.0]], [1, 2]]], values(endless.batch(2).take(1))
    assert_equal [Thread.current] * 2, readers
  end

  def test_across_a_fork_a_dataset_works_and_a_live_iterator_says_that_it_cannot
    sum, message = in_child(<<~RUBY, deadline: 30)
      dataset = Tf::Data::Dataset.range(4).map { _1 * 2 }.prefetch(2)
      live = dataset.each.tap(&:next)
      forked { [dataset.sum(&:to_i), (live.next rescue $!.message)] }
    RUBY

    assert_equal 12, sum
    assert_match(/made before a fork/, message)
  end

  def test_a_timeout_stops_an_endless_search
    assert_equal "Timeout::Error", in_child(<<~RUBY, before: 'require "timeout"', deadline: 30)
      Timeout.timeout(0.3) { Tf::Data::Dataset.range(9).repeat.filter { _1 < 0 }.first } rescue $!.class.name
    RUBY
  end
end
