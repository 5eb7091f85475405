# frozen_string_literal: true

require "test_helper"
require "timeout"
require_relative "../support/csv_files"

class CsvStepsTest < Minitest::Test
  include CsvFiles

  def numbered(count) = "id,note,even\n#{Array.new(count) { "#{_1},\"row\n#{_1}\",#{_1.even?}\n" }.join}"
  def ids(batches) = batches.each.flat_map { _1[:id].value }

  def test_elements_are_scalars_with_the_label_apart
    rows = dataset(numbered(3), label: "even")
    features, label = rows.first

    assert_equal [{id: 0, note: "row\n0"}, true], [features.transform_values(&:value), label.value]
    assert_equal [[], [nil], [2]],
                 [rows, rows.batch(2), rows.batch(2, drop_remainder: true)].map { _1.element_spec.last.shape }
    assert_equal [[true, false]], rows.batch(2, drop_remainder: true).each.map { _1.last.value }
  end

  def test_steps_give_what_they_give_on_any_dataset
    rows = dataset(numbered(10))
    others = Tf::Data::Dataset.from_tensor_slices(id: [*0...10])
    [-> { _1.skip(2).take(5).skip(1) }, -> { _1.take(3).skip(4) }, -> { _1.take(0) }, -> { _1.take(-1).skip(-1) },
     -> { _1.shard(3, 1).cache.repeat(2) },
     ->(own) { own.filter { _1[:id] > 6 }.map { {id: _1[:id] * 2} } }].each do |steps|
      assert_equal ids(steps.call(others).batch(3)), ids(steps.call(rows).batch(3))
    end
    assert_equal [0, 1], rows.zip(rows.skip(1)).first.map { _1[:id].value }
  end

  def test_a_shuffle_follows_its_seed_and_its_buffer
    rows = dataset(numbered(30_000))
    fixed = rows.shuffle(100, seed: 1, reshuffle_each_iteration: false)
    order = ids(fixed.batch(777))

    assert_equal [[*0...30_000], order], [order.sort, ids(fixed.batch(50))]
    assert_equal 99, order.each_with_index.map { |id, place| id - place }.max
    assert_equal order.first(5), ids(fixed.take(5).batch(5))
    refute_equal(*[rows.take(50).shuffle(50, seed: 1).batch(50)].cycle(2).map { ids(_1) })
  end

  def test_threads_and_a_timeout_leave_it_whole
    batches = dataset(numbered(30_000), batch_size: 1000)
    assert_raises(Timeout::Error) { Timeout.timeout(0.05) { batches.repeat.each(&:itself) } }

    assert_equal [[*0...30_000]], Array.new(3) { Thread.new { ids(batches) } }.map(&:value).uniq
  end

  def test_an_error_of_the_reader_passes_unchanged
    rows = dataset(numbered(2))

    [Errno::ENOENT, EOFError].each { |error| assert_raises(error) { rows.each { raise error if _1[:id].value == 1 } } }
  end

  def test_a_fork_in_the_middle_of_a_pass
    sums = in_child(<<~RUBY)
      cursor = Tf::Data::Dataset.from_csv(#{write(numbered(30_000)).inspect}, batch_size: 1000).each
      cursor.next
      rest = -> { Array.new(29) { cursor.next[:id].value.sum }.sum }
      [forked(&rest), rest.call]
    RUBY

    assert_equal [(1000...30_000).sum] * 2, sums
  end

  def test_it_is_not_called_an_enumerable
    rows = dataset(numbered(1))

    assert_match(/streamed from Ruby/, rows.inspect)
    assert_refused(/a CSV file/, Tf::UnimplementedError) { rows.cache(File.join(@folder, "cache")) }
  end

  def test_steps_that_regroup_and_combine
    rows = dataset(numbered(5))
    left, right = Tf::Keras::Utils.split_dataset(rows, left_size: 3)

    assert_equal [3, 4, 0, 1, 2], ids(right.concatenate(left).batch(2).unbatch.cache.batch(4))
    assert_equal([[0, 3], [1, 4]], right.enumerate.each.map { |place, row| [place.value, row[:id].value] })
  end

  def test_a_model_from_the_file_scores_records_alike
    records = Array.new(24) do |id|
      {vip: [true, false, nil][id % 3], seats: (id % 7 if id % 5 != 0), zip: %w[01067 10115][id % 2], left: id < 9}
    end
    rows = dataset(["vip,seats,zip,left", *records.map { _1.values.join(",") }].join("\n"), label: :left)
    Tf::Keras::Utils.set_random_seed(1)
    space = Tf::Keras::FeatureSpace.infer(rows).adapt(rows)
    model = Tf::Keras::Sequential.new([space, Tf::Keras::Layers::Dense.new(1, activation: :sigmoid, name: "risk")])
    model.compile(optimizer: :sgd, loss: :binary_crossentropy)
    model.fit(rows.skip(4), validation_data: rows.take(4), verbose: 0)
    model.export(path = File.join(@folder, "model"))
    answers = Tf.load_model(path).predict_records(records)

    assert_match(/vip: string_categorical/, space.inspect)
    assert_close model.predict(rows, verbose: 0).value.flatten, answers.map { _1[:risk] }, 1e-6
  end

  def test_a_model_trains_on_it
    batches = dataset("x,y\n1.0,2.0\n2.0,4.0\n", label: :y, batch_size: 2)
    batches = batches.map { |row, y| [Tf.expand_dims(row[:x], 1), y] }
    model = Tf::Keras::Sequential.new([Tf::Keras::Layers::Dense.new(1, kernel_initializer: :zeros)])
    history = model.compile(optimizer: :sgd, loss: :mse).fit(batches, epochs: 2, verbose: 0)

    assert_close [10.0, 8.6941], history.history[:loss], 1e-3
  end
end
