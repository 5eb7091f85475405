# frozen_string_literal: true

require "test_helper"
require_relative "../support/csv_files"

class CsvTypesTest < Minitest::Test
  include CsvFiles

  # The cells of a column, its type, and its values.
  GUESSES = [
    [%w[1 -2 +3 9007199254740993], :int64, [1, -2, 3, 9_007_199_254_740_993]],
    [%w[+4930123 +15551234567], :string, %w[+4930123 +15551234567]],
    [%w[1 2.5 .5 1e3 -inf], :float, [1.0, 2.5, 0.5, 1000.0, -Float::INFINITY]],
    [["1", "", "NA", "#n/a"], :float, [1.0, nil, nil, nil]],
    [%w[TRUE false True], :bool, [true, false, true]],
    [["TRUE", "", "false", "NA"], :string, ["true", "", "false", ""]],
    [["DE", "NA", ""], :string, ["DE", "NA", ""]],
    [%w[10115 01067], :string, %w[10115 01067]],
    [%w[1 12345678901234567890], :string, %w[1 12345678901234567890]],
    [%w[349909 A/5 17599 PC], :string, %w[349909 A/5 17599 PC]],
    [%w[2024-01-02 02.01.2024 10.0.0.1], :string, %w[2024-01-02 02.01.2024 10.0.0.1]],
    [["", ""], :string, ["", ""]],
    [["1,5", "2,125", "3"], :float, [1.5, 2.125, 3.0]]
  ].freeze

  REFUSALS = {
    %w[1 ? 3] => /line 3, column x: "\?" is text among numbers; pass missing: \["\?"\].*types: {x: :string}/,
    %w[1 12%] => /line 3, column x: "12%" is not a plain number/,
    %w[$5 $6] => /line 2, column x: "\$5" is not a plain number/,
    ["5", "1,234.5"] => /line 3, column x: .*thousands:/,
    ["5", "1,234"] => /line 3, column x: "1,234" may have decimals or thousands/,
    ["5", "1.234"] => /line 3, column x: "1.234" may have decimals or thousands/,
    ["1,5", "1.234"] => /line 3, column x: "1.234" is no number with the decimal mark ","/,
    ["16777217", ""] => /line 2, column x: .*gap in line 3.*:double/,
    %w[16777217 2.5] => /line 2, column x: "16777217" would lose digits.*number in line 3.*:double/,
    %w[1.5 007] => /line 3, column x: "007" would lose digits/,
    %w[1.5 1e39] => /line 3, column x: "1e39" does not fit float/
  }.freeze

  def table(cells) = "id;x\n#{cells.map { "1;#{_1}\n" }.join}"

  def test_a_type_fits_every_cell
    GUESSES.each do |cells, dtype, values|
      assert_equal [dtype, values], [dataset(table(cells)).element_spec[:x].dtype, columns(table(cells))[:x]]
    end
  end

  def test_what_is_unclear_is_refused_with_its_place
    REFUSALS.each { |cells, message| refuses(message, table(cells)) }
    refuses(/line 2, column tags: "1,5"/, %(id,tags\n1,"1,5"\n))
  end

  def test_a_late_row_counts
    assert_equal [1.0, 2.5], columns(table((["1"] * 100_000) << "2.5"))[:x].last(2)
    refuses(/line 100002, column x: "soon"/, table((["1"] * 100_000) << "soon"))
  end

  def test_options_settle_it
    assert_equal [1234.5], columns(table(["1.234,5"]), thousands: ".")[:x]
    assert_equal [-1_234_567], columns(table(["-1 234 567"]), thousands: " ")[:x]
    assert_equal [1.125], columns(table(["1,125"]), decimal: ",")[:x]
    assert_equal [1.0, nil, nil], columns(table(%w[1 ? -999]), missing: ["?", -999])[:x]
    assert_equal ["a", ""], columns(table(%w[a ?]), missing: "?")[:x]
    refuses(/line 2/, table(["12,34"]), thousands: ",")
  end

  def test_given_types
    assert_equal [7], columns(table(%w[007]), types: {x: :int32})[:x]
    assert_equal %w[1.50], columns(table(%w[1.50]), types: {"x" => :string})[:x]
    assert_equal [true, false], columns(table(%w[t 0]), types: {x: :bool})[:x]
    assert_equal [16_777_217.0, nil], columns(table(["16777217", ""]), types: {x: :float64})[:x]
    refuses(/line 3, column x: "" does not fit int64/, table(["1", ""]), types: {x: :int64})
    refuses(/line 2, column x: "3000000000"/, table(["3000000000"]), types: {x: :int32})
  end

  def test_a_label_has_no_gaps
    refuses(/line 3, column x: "" is no label/, table(["1", ""]), label: :x)
  end

  def test_a_file_that_changes_is_not_misread
    rows = dataset(table(%w[10115]))
    write(table(%w[01067]))

    assert_refused(/line 2, column x: "01067" does not fit int64/) { rows.to_a }
  end

  def test_a_changed_file_is_checked_like_a_new_one
    rows = dataset("id,x\n1,2.5\n", label: :x)
    {["1", ""] => /is no label/, %w[1.234 5] => /decimals or thousands/}.each do |cells, message|
      write(table(cells))

      assert_refused(message) { rows.to_a }
    end
    write(table(%w[0.25]))

    assert_equal [0.25], rows.batch(9).first.last.value
  end

  def test_one_file_with_commas_does_not_settle_the_mark_of_another
    paths = [write("id,x\n1,2\n", "1.csv"), write(table(%w[1.234]), "2.csv")]

    assert_refused(/2.csv: line 2.*decimals or thousands/) { from_csv(paths) }
  end

  def test_bad_options
    {{label: :y} => /no column is called :y; there are \[:id, :x\]/, {types: {y: :bool}} => /no column is called :y/,
     {types: {x: :complex64}} => /type of x/, {separator: "ab"} => /one ASCII/, {encoding: "nope"} => /encoding/,
     {decimal: ",", thousands: ","} => /must differ/, {header: 1} => /true or false/, {skip: -1} => /skip/,
     {columns: []} => /no column to read/, {batch_size: 0} => /batch_size/}.each do |options, message|
      refuses(message, table(%w[1]), **options)
    end
  end
end
