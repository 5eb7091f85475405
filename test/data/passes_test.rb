# frozen_string_literal: true

require "test_helper"

# However a pass is left, its threads and buffers go.
class PassesTest < Minitest::Test
  Dataset = Tf::Data::Dataset

  # A pass over `data` keeps one file open, so counting those counts the open passes.
  SETUP = <<~'RUBY'
    require "timeout"
    File.write("numbers", [*-1..999].join("\n"))
    def numbers = Tf::Data::Dataset.text_lines("numbers").skip(1)
    def open_passes = Dir.glob("/proc/self/fd/*").count { File.identical?(_1, "numbers") }
    data = numbers.map { Tf::Strings.to_number(_1, out_type: :int32) * 2 }.prefetch(2)
  RUBY

  def with_data(script)
    linux_only
    Dir.mktmpdir { |folder| in_child(SETUP + script, deadline: 90, chdir: folder) }
  end

  def test_every_way_out_of_each_closes_the_pass_without_a_collection
    counts = with_data(<<~RUBY)
      GC.disable
      stream = Tf::Data::Dataset.from_enumerable(1..)
      inside = Queue.new
      ways = [
        -> { data.first }, -> { data.lazy.map(&:to_i).first(2) }, -> { data.each { break } },
        -> { data.each { raise "stop" } rescue nil },
        -> { Timeout.timeout(0.3) { data.each { sleep } } rescue nil },
        -> { Thread.new { data.each { inside.push(1) && sleep } }.tap { inside.pop }.kill.join },
        -> { stream.zip(data).first }, -> { stream.take(1).zip(data).to_a }, -> { data.zip(stream.take(1)).to_a }
      ]
      [data.each { break open_passes }, ways.map { |way| way.call.then { open_passes } }]
    RUBY

    assert_equal [1, [0] * 9], counts
  end

  def test_dropped_enumerators_do_not_pile_up
    most, kept = with_data(<<~RUBY)
      GC.disable
      # The block of this map can see the enumerator.
      def peek
        cursor = numbers.map { _1 }.prefetch(2).each
        cursor.next
      end
      kept = data.each.tap(&:next)
      counts = Array.new(30) do |index|
        [-> { data.each.next }, -> { Thread.new { data.each.next }.join }, -> { peek }][index % 3].call
        open_passes
      end
      [counts.max, kept.next.to_i]
    RUBY

    assert_operator most, :<=, 10
    assert_equal 2, kept
  end

  def test_a_collection_closes_a_dropped_pass
    assert_equal "closed", with_data(<<~RUBY)
      Thread.new { data.each.next }.join
      GC.start until open_passes.zero?
      :closed
    RUBY
  end

  def test_many_enumerators_in_use_are_all_kept
    cursors = Array.new(20) { |start| Dataset.range(start, 99).each.tap(&:next) }

    assert_equal [*1..20], cursors.map { _1.next.to_i }
  end

  # The prefetch thread waits to open a FIFO, which only this process's Ruby can let it do. On one core that wait
  # takes the pass's only thread for functions, so `data` must give its element first.
  def test_closing_a_pass_lets_other_threads_run
    assert_equal "closed", with_data(<<~RUBY)
      File.write("first", "")
      File.mkfifo("second")
      started = Tf::Variable.new(0)
      names = Tf::Data::Dataset.from_tensor_slices(%w[first second])
      files = names.map { |name| [started.assign_add(1), Tf::IO.read_file(name)] }.prefetch(2)
      Thread.new { data.zip(files).each.next }.join
      sleep 0.01 until started.value == 2
      5.times { GC.start || sleep(0.02) }
      File.open("second", "w").close
      GC.start until open_passes.zero?
      :closed
    RUBY
  end

  def test_zip_runs_the_ensure_of_a_source_that_it_leaves
    log = []
    rows = Enumerator.new do |out|
      9.times { out << _1 }
    ensure
      log << :closed
    end
    pairs = Dataset.range(2).zip(Dataset.from_enumerable(rows))

    assert_equal [2, [:closed]], [pairs.count, log]
  end

  def test_a_process_and_its_child_exit_with_passes_open
    assert_equal [0, 2], with_data(<<~RUBY)
      live = data.each.tap(&:next)
      3.times { data.repeat.prefetch(10_000).each.next }
      Thread.new { data.repeat.each { nil } }
      first = forked do
        9.times { data.each.next }
        data.first.to_i
      end
      [first, live.next.to_i].tap { GC.start }
    RUBY
  end
end
