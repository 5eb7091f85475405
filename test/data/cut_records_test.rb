# frozen_string_literal: true

require "test_helper"
require_relative "../support/data_files"

class CutRecordsTest < Minitest::Test
  include DataFiles

  Dataset = Tf::Data::Dataset

  def test_records_cut_at_any_byte_raise_after_the_whole_ones
    records = ["alpha", "", "\0" * 20]
    ends = [0, 21, 37, 73]
    bytes = record_bytes(records)
    dataset = Dataset.tf_records([write("data", bytes), write("next", bytes)])
    (0..bytes.size).each do |size|
      write("data", bytes[0, size])
      whole = records.first(ends.count { _1 <= size } - 1)
      next assert_equal(whole + records, values(dataset)) if ends.include?(size)

      read = []
      assert_raises(Tf::DataLossError, "cut at #{size}") { dataset.each { read << _1.value } }
      assert_equal whole, read
    end
  end

  def test_a_whole_file_is_known_without_walking_it
    [0, 1, 65_535, 65_536, 200_000].product(["a", "\0"]) do |length, byte|
      # A walk from the start would find this file cut off.
      last = record_bytes([byte * length])
      path = write("data", [last.size - 12].pack("Q<") + last)

      refute Tf::Data.const_get(:RecordFile).cut_in_header?(path)
    end
  end

  # Once TensorFlow raises here, RecordFile can go.
  def test_tensorflow_itself_takes_a_cut_header_for_the_end
    bytes = record_bytes(%w[a])
    path = write("data", bytes + bytes[0, 4])
    records = Tf::RawOps.tf_record_dataset(filenames: path, compression_type: "", buffer_size: 0)
    Tf::RawOps.dataset_to_tf_record(input_dataset: records, filename: "#{path}2", compression_type: "")

    assert_equal bytes, File.binread("#{path}2")
  end

  def test_a_cut_in_a_header_is_named_whatever_the_last_record
    nested = record_bytes(%w[a b])
    ["a" * 65_535, "a" * 65_536, "\0" * 70_000, nested, "a" * ((2**24) + 1)].each do |record|
      bytes = record_bytes([record])
      cut = Dataset.tf_records(write("cüt[1]", bytes + bytes[0, 4]))

      assert_equal 1, Dataset.tf_records(write("whole", bytes)).count
      assert_equal 1, cut.take(1).count
      assert_refused(/\A#{@folder}.cüt.1. is cut off/, Tf::DataLossError) { cut.prefetch.to_a }
    end
  end
end
