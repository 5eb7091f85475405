# frozen_string_literal: true

require "test_helper"
require_relative "../support/data_files"
require "pathname"
require "zlib"

class FilesTest < Minitest::Test
  include DataFiles

  Dataset = Tf::Data::Dataset
  COMPRESSORS = {gzip: Zlib.method(:gzip), zlib: Zlib.method(:deflate)}.freeze
  LINES = %w[alpha beta].freeze

  def each_reader(elements = LINES)
    yield :text_lines, elements.map { "#{_1}\n" }.join
    yield :tf_records, record_bytes(elements)
  end

  COMPRESSORS.each do |compression_type, compress|
    define_method(:"test_a_#{compression_type}_file_cut_at_any_byte_raises") do
      each_reader do |reader, contents|
        bytes = compress.call(contents)
        dataset = Dataset.public_send(reader, write("data.z", bytes), compression_type:)

        assert_equal LINES, values(dataset)
        bytes.size.times do |size|
          write("data.z", bytes[0, size])

          assert_refused(/data.z is cut off/, Tf::DataLossError) { dataset.to_a }
        end
      end
    end
    slow :"test_a_#{compression_type}_file_cut_at_any_byte_raises"

    define_method(:"test_a_long_#{compression_type}_file_is_read_only_as_far_as_needed_and_gives_no_half_line") do
      lines = Array.new(40_000) { |index| format("%015d", index) }
      each_reader(lines) do |reader, contents|
        bytes = compress.call(contents)
        whole, cut = [bytes, bytes[0...-999]].map.with_index { |part, index| write("#{index}.z", part) }
        read = []
        dataset = Dataset.public_send(reader, [whole, cut], compression_type:)

        assert_raises(Tf::DataLossError) { dataset.batch(1000).each { read.concat(_1.value) } }
        assert_operator read.size, :>, lines.size
        assert_equal (lines * 2).first(read.size), read
      end
    end

    define_method(:"test_a_corrupt_#{compression_type}_file_raises") do
      each_reader do |reader, contents|
        bytes = compress.call(contents)
        flipped = [bytes.size / 2, -1].map { |at| bytes.dup.tap { _1.setbyte(at, _1.getbyte(at) ^ 4) } }
        [*flipped, "#{bytes}rubbish after the end", contents].each do |damaged|
          dataset = Dataset.public_send(reader, write("data.z", damaged), compression_type:)

          assert_refused(/data.z is .* not a #{compression_type} file/, Tf::DataLossError) { dataset.to_a }
        end
      end
    end
  end

  def test_a_compressed_file_without_its_compression_type_is_named
    COMPRESSORS.to_a.product([LINES, Array.new(9000) { (_1**3).to_s }]) do |(type, compress), elements|
      each_reader(elements) do |reader, contents|
        path = write("data", compress.call(contents))

        assert_refused(/data is compressed; pass compression_type: :#{type}/) { Dataset.public_send(reader, path).to_a }
      end
    end
  end

  def test_plain_files_that_start_as_compressed_ones_do
    record = "a" * 0x088B1F

    assert_equal ["x^2"], values(Dataset.text_lines(write("text", "x^2")))
    assert_equal [record], values(Dataset.tf_records(write("plain", record_bytes([record]))))
  end

  def test_gzip_of_several_members
    each_reader do |reader, contents|
      path = write("data.gz", [contents[0, 8], "", contents[8..]].map { Zlib.gzip(_1) }.join)

      assert_equal LINES, values(Dataset.public_send(reader, path, compression_type: :gzip))
    end
  end

  def test_the_header_of_a_later_member_is_no_text
    members = %W[a \n].map { |text| Zlib.gzip(text).tap { _1[4, 4] = "\rx\rx" } }

    assert_equal ["a"], values(Dataset.text_lines(write("data.gz", members.join), compression_type: :gzip))
  end

  def test_odd_paths_are_text
    ["a[1].txt", "*", "a?{b,c}\\", "é ü%s #1", "\xFF"].each do |name|
      each_reader do |reader, contents|
        plain = write(name, contents)
        packed = write("#{name}.gz", Zlib.gzip(contents))

        assert_equal LINES * 2, values(Dataset.public_send(reader, [plain, Pathname(plain)]))
        assert_equal LINES, values(Dataset.public_send(reader, "file://#{packed}", compression_type: :gzip))
      end
    end
  end

  def test_names_that_cannot_be_read
    unzip = ->(path) { Dataset.text_lines(path, compression_type: :gzip).to_a }

    assert_refused(/absent/, Tf::NotFoundError) { unzip.call("absent") }
    assert_refused(/directory/, Tf::FailedPreconditionError) { unzip.call(@folder) }
    assert_refused(/NUL/) { Dataset.text_lines("a\0b") }
    assert_refused(/must be a String/) { Dataset.tf_records([nil]) }
    assert_empty Dataset.tf_records([]).to_a
  end

  def test_each_of_many_files_loses_its_byte_order_mark
    paths = Array.new(1000) { |index| write(index.to_s, "#{"\uFEFF" if index.odd?}#{index}\r\n\uFEFF\r\n") }
    lines = Dataset.text_lines(Tf.constant(paths))

    assert_equal (0...1000).flat_map { [_1.to_s, "\uFEFF"] }, lines.batch(5000).first.value
    assert_nil lines.cardinality
  end

  def test_compressed_text_gets_the_same_checks
    read = ->(text) { values(Dataset.text_lines(write("text.gz", Zlib.gzip(text)), compression_type: :gzip)) }

    assert_equal %w[a b], read.call("\uFEFFa\r\nb")
    assert_refused(/text.gz ends its lines with CR alone/) { read.call("a\rb\r") }
    assert_refused(/text.gz is UTF-16/) { read.call("\uFEFFa\r\n".encode("UTF-16BE")) }
  end

  def test_cr_line_ends_are_refused_beside_a_cell_that_holds_an_lf
    assert_refused(/CR alone/) { Dataset.text_lines(write("mac.csv", %(a,b\r1,"x\ny"\r2,z\r))) }
    assert_equal %w[a b c], values(Dataset.text_lines(write("mixed.csv", "a\r\r\nb\nc\r\n")))
  end

  def test_huge_buffers_cost_only_what_is_put_in_them
    linux_only
    counts, growth = in_child(<<~RUBY)
      lines = Tf::Data::Dataset.text_lines(#{write("two", "a\nb\n").inspect})
      packed = Tf::Data::Dataset.text_lines(#{write("gz", Zlib.gzip("a\nb\n")).inspect}, compression_type: :gzip)
      sources = [lines, packed, lines.repeat(2).take(2), Tf::Data::Dataset.range(4).filter { _1 < 2 },
                 Tf::Data::Dataset.from_enumerable([1, 2])]
      sources.each(&:to_a)
      before = status_field("VmHWM")
      counts = sources.product([5 * 10**7, 2**62]).map do |data, size|
        [data.shuffle(size), data.take(0).shuffle(size), data.prefetch(size), data.batch(size),
         data.batch(size, drop_remainder: true)].map(&:count)
      end
      [counts.uniq, (status_field("VmHWM") - before) / 1024]
    RUBY

    assert_equal [[2, 0, 2, 1, 0]], counts
    assert_operator growth, :<, 100, "megabytes"
  end

  def test_a_small_shuffle_buffer_stays_small
    shuffled = Dataset.text_lines(write("numbers", [*0...999].join("\n"))).shuffle(3)

    assert_includes %w[0 1 2], shuffled.first.value
  end
end
