# frozen_string_literal: true

require "test_helper"
require "timeout"

class CacheTest < Minitest::Test
  Dataset = Tf::Data::Dataset
  WRITTEN = %w[cache.data-00000-of-00001 cache.index].freeze

  def setup
    @folder = Dir.mktmpdir
    @path = File.join(@folder, "cache")
  end

  def teardown = FileUtils.rm_rf(@folder)

  def values(dataset) = dataset.each.map(&:value)
  def files = Dir.children(@folder).sort

  # What the files hold, whatever the source gives.
  def cached(path = @path) = values(Dataset.range(-9, -8).cache(path))

  def test_a_whole_pass_is_kept_and_touches_no_other_file
    File.write("#{@path}_001.csv", "mine")

    assert_equal [0, 1, 2], values(Dataset.range(3).cache(@path))
    assert_equal [[0, 1, 2], [*WRITTEN, "cache_001.csv"]], [cached, files]
  end

  def test_an_endless_pass_keeps_its_first_round
    calls = Tf::Variable.new(0)
    counted = Dataset.range(2).map { calls.assign_add(1) }

    assert_equal [1, 2, 1, 2, 1], counted.cache(@path).repeat.first(5).map(&:value)
    assert_equal WRITTEN, files
  end

  def test_a_pass_that_is_left_keeps_nothing
    data = Dataset.range(99).cache(@path)
    data.first
    data.cardinality
    assert_raises(IOError) { data.each { raise IOError if _1.to_i == 5 } }

    assert_empty files
    in_child("Tf::Data::Dataset.range(99).cache(#{@path.inspect}).each.next.to_i")

    assert_empty files
  end

  # A dataset that parses the texts, and a lambda that waits until a pass has read past the last.
  def watched_numbers(texts)
    ends = Tf::Variable.new(0)
    kept = Dataset.from_tensor_slices([*texts, "end"]).filter do |text|
      ends.assign_add(text.eq("end").cast(:int32))
      ~text.eq("end")
    end
    wait = lambda do
      Timeout.timeout(60) { sleep 0.001 while ends.value.zero? }
      ends.assign(0)
    end
    [kept.map { Tf::Strings.to_number(_1) }, wait]
  end

  def test_a_pass_that_failed_is_not_kept_although_prefetch_read_on
    ["", @path].each do |filename|
      source, wait_until_read = watched_numbers(%w[1 x 3])
      numbers = source.cache(filename).prefetch(9)

      2.times do
        assert_refused(/could not correctly convert/) { numbers.each { wait_until_read.call } }
      end
    end

    assert_empty files
  end

  def test_an_error_that_was_read_ahead_but_never_reached_keeps_nothing
    readers = [->(data) { data.prefetch(9) }, ->(data) { data.map(num_parallel_calls: 9) { _1 + 1 } }]
    ["", @path].product([%w[1 x 3], %w[1 3 x]], readers) do |filename, texts, reader|
      source, wait_until_read = watched_numbers(texts)
      numbers = source.cache(filename)
      reader.call(numbers).lazy.map { wait_until_read.call }.first

      assert_refused(/could not correctly convert/) { numbers.to_a }
    end

    assert_empty files
  end

  def test_an_endless_pass_that_reads_ahead_keeps_its_first_round
    ["", @path].each do |filename|
      calls = Tf::Variable.new(0)
      data = Dataset.range(2).map { {call: calls.assign_add(1), name: "a"} }.cache(filename).repeat.prefetch

      2.times { assert_equal([1, 2, 1, 2, 1], data.first(5).map { _1[:call].value }) }
    end

    assert_equal WRITTEN, files
  end

  slow def test_a_pass_that_is_killed_as_its_prefetch_starts_keeps_no_short_cache
    counts = in_child(<<~RUBY)
      random = Random.new(1)
      source = Tf::Data::Dataset.range(20).filter { _1 >= 0 }.prefetch(2)
      Array.new(300) do
        data = source.cache
        reader = Thread.new { data.to_a }
        sleep(random.rand(0.003))
        reader.kill.join
        data.batch(99).sum { _1.size }
      end
    RUBY

    assert_equal [20], counts.uniq
  end

  def test_the_run_after_a_kill_works_and_clears_up
    _, _, status = run_ruby(<<~RUBY)
      require "tensorflow"
      Tf::Data::Dataset.range(99).cache(#{@path.inspect}).each { Process.kill(:KILL, Process.pid) }
    RUBY

    assert_equal [9, ["cache.drafts"]], [status.termsig, files]
    assert_equal [[0, 1, 2], [0, 1, 2], WRITTEN], [values(Dataset.range(3).cache(@path)), cached, files]
  end

  def test_of_two_live_passes_the_first_to_end_is_kept
    inner = nil
    outer = Dataset.range(10, 13).cache(@path).each.map do |number|
      inner ||= values(Dataset.range(2).cache(@path))
      number.value
    end

    assert_equal [[10, 11, 12], [0, 1], [0, 1], WRITTEN], [outer, inner, cached, files]
  end

  def test_racing_processes_each_read_one_whole_version
    rounds = in_child(<<~RUBY)
      Tf::Data::Dataset.range(1).to_a
      read = lambda do |number|
        Array.new(10) { |round| Tf::Data::Dataset.from_tensors(number).repeat(9).cache("#{@path}\#{round}").each.map(&:to_i) }
      end
      Array.new(3) { |number| Thread.new { forked { read.call(number) } } }.flat_map(&:value) + read.call(-1)
    RUBY

    assert_empty rounds - [[0] * 9, [1] * 9, [2] * 9]
    assert_equal 20, files.size
  end

  def test_a_child_forked_in_mid_pass_leaves_the_draft_alone
    sums = in_child(<<~RUBY)
      data = Tf::Data::Dataset.range(30).map { Tf.fill([100_001], _1) }.cache(#{@path.inspect})
      data.each_with_index { |_, index| forked { GC.start } if index == 20 }
      data.each.map { Tf.reduce_sum(_1).to_i }
    RUBY

    assert_equal [(0...30).map { _1 * 100_001 }, WRITTEN], [sums, files]
  end

  def test_a_memory_cache_after_a_file_cache
    data = Dataset.range(3).cache(@path).cache
    data.first

    assert_equal [[0, 1, 2], [0, 1, 2], [0, 1, 2]], [values(data), values(data), cached]
  end

  def test_odd_paths
    ["runs[1]/a[b]", "*/*", "é ?/{a,b}\\", "new/folder/"].each do |name|
      path = File.join(@folder, name)
      Dataset.range(9).cache(path).first

      assert_equal [[0, 1], [0, 1]], [values(Dataset.range(2).cache(path)), cached(path)]
      assert_equal 2, Dir.children(File.dirname("#{path}.index")).size
    end
  end

  def test_a_place_that_cannot_be_written
    File.write(@path, "")

    assert_refused(%r{Cannot write the cache .*cache/inside}, Tf::PermissionDeniedError) { cached("#{@path}/inside") }
  end
end
