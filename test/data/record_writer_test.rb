# frozen_string_literal: true

require "test_helper"
require "timeout"
require "zlib"

class DataRecordWriterTest < Minitest::Test
  Writer = Tf::IO::TFRecordWriter

  def setup
    @folder = Dir.mktmpdir
    @path = "#{@folder}/a [1]*.tfrecord"
  end

  def teardown = FileUtils.rm_rf(@folder)

  def test_records_come_back
    records = ["", "\xFF\0".b, Random.new(1).bytes(5_000_000), "last"]
    [nil, :gzip, "ZLIB"].product([records, []]).each do |compression, written|
      Writer.open(@path, compression) { |writer| written.each { writer << _1 } }

      assert_equal written.map { Zlib.crc32(_1) }, read(compression).map { Zlib.crc32(_1) }
      assert_equal [File.basename(@path)], Dir.children(@folder)
    end
  end

  def test_the_old_file_stays_until_close
    Writer.open(@path) { _1.write(Tf.constant("old")) }
    assert_raises(IOError) { Writer.open(@path) { _1.write("lost").flush && raise(IOError) } }
    writer = Writer.new(@path)
    text = +"new"
    writer.write(text).flush.write(text)
    text.clear

    assert_equal %w[old], read
    2.times { writer.close }

    assert_equal %w[new new], read
    assert_raises(Tf::FailedPreconditionError) { writer.write("late") }
  end

  def test_a_block_that_is_left_early_keeps_the_old_file
    Writer.open(@path) { |writer| break (writer << "kept").close }
    assert_silent { Thread.new { Writer.open(@path) { _1.write("lost") && Thread.current.kill } }.join }
    assert_output("", /was left early/) { Writer.open(@path) { |writer| break writer << "lost" } }
    [nil, Timeout::Error].each do |kind|
      capture_io do
        assert_raises(Timeout::Error) { Timeout.timeout(0.05, kind) { Writer.open(@path) { (_1 << "lost") && sleep } } }
      end
    end

    assert_equal %w[kept], read
  end

  def test_a_writer_that_is_never_closed_warns
    _, errors = capture_subprocess_io do
      script = "Tf::IO::TFRecordWriter.then { _1.new(ARGV[0]) << 'lost'; _1.new(ARGV[0]).discard }"
      system(RbConfig.ruby, "-I", File.expand_path("../../lib", __dir__), "-rtensorflow", "-e", script, @path)
    end

    assert_equal 1, errors.scan("never closed").size
  end

  def test_threads_share_a_writer_and_a_child_leaves_it_alone
    Writer.open(@path, compression_type: :gzip) do |writer|
      Array.new(3) { |id| Thread.new { 3.times { writer.write("#{id}#{_1}").flush } } }.each(&:join)
      child = fork do
        writer.close
      rescue Tf::FailedPreconditionError
        exit!(true)
      end

      assert_predicate Process.wait2(child).last, :success?
    end

    assert_equal %w[00 01 02 10 11 12 20 21 22], read(:gzip).sort
  end

  def test_bad_arguments
    assert_refused(/serialize_example/) { Writer.open(@path) { _1.write({age: 1}) } }
    assert_refused(/compression_type/) { Writer.new(@path, :zip) }
    assert_raises(ArgumentError) { Writer.new(@path) { nil } }
    assert_raises(Tf::FailedPreconditionError) { Writer.new(@folder) }
    assert_empty Dir.children(@folder)
  end

  private

  def read(compression_type = nil) = Tf::Data::Dataset.tf_records(@path, compression_type:).each.map(&:value)
end
