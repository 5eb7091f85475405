# frozen_string_literal: true

require "pathname"
require "test_helper"
require_relative "../support/csv_files"

class CsvFilesTest < Minitest::Test
  include CsvFiles

  PLAIN = "name,price\nZoë,1.5\nAl,2\n"
  VALUES = {name: %w[Zoë Al], price: [1.5, 2.0]}.freeze
  SAVED = [
    "\uFEFF#{PLAIN}", PLAIN.gsub("\n", "\r\n"), PLAIN.tr("\n", "\r"), PLAIN.chomp, PLAIN.tr(",.", ";,"),
    PLAIN.tr(",", "|"), "\uFEFF#{PLAIN.tr(",", "\t")}".encode("UTF-16LE"), "\uFEFF#{PLAIN}".encode("UTF-16BE"),
    "sep=;\n#{PLAIN.tr(",", ";")}", PLAIN.gsub("\n", "\n\n,\n  \n"), PLAIN.gsub("\n", ",,\n"),
    PLAIN.gsub(/^(?=.)/, ","),
    "Prices\n#{PLAIN}", "Prices,\n,\n#{PLAIN}", "Prices, May\nBy Al\n\n#{PLAIN.tr(",", ";")}", PLAIN.gsub(",", ", "),
    PLAIN.gsub(/[^,\n]+/, ' "\0" '), Zlib.gzip(PLAIN), Zlib.gzip(PLAIN[0, 14]) + Zlib.gzip(PLAIN[14..])
  ].freeze

  REFUSALS = {
    "a,b\n1,\"x\ny\"\n2\n" => /table.csv: line 4: expected 2 cells, got 1/,
    "a,b\n1,234,\n5,x\n" => /line 2: expected 2 cells, got 3/,
    "a,b\r1,2\r3,4,\r" => /line 3: expected 2 cells, got 3/,
    "a,b,\n1,2,\n3,4,5\n" => /line 3: cell 3 has a value, but its column has no name/,
    "a,b\n1,x\n2,\"y\n3,z\n" => /line 3: a quote is never closed/,
    "a,b\n1,\"x\n2,\"y\"\n" => /line 2: a cell goes on after its closing quote.*quotes: false/,
    "a,b\nx,y\na,b\n" => /line 3: the header comes again/,
    "a,b,a\n1,2,3\n" => /line 1: columns 1 and 3 are both called :a; pass names:/,
    "1,x\n2,y\n" => /line 1 holds "1".*header: false/,
    "name\nSmith, Jo\nDoe, Al\n" => /line 1 may be a title or the header; pass skip: 1/,
    "a;b,c\nx;y,z\n" => /line 1: the separator may be "," or ";"/,
    PLAIN.encode("Windows-1252") => /line 2: the byte 0xEB is not UTF-8.*encoding:/,
    PLAIN.encode("UTF-16LE") => /line 1: .*encoding: "UTF-16LE"/,
    "\uFEFFa\nb\n".encode("UTF-16LE").b + "\x00\xDCa\x00".b => /line 3: .*encoding:/,
    "PK\x03\x04...." => /\.xlsx/,
    "" => /no rows/,
    "#{"a," * 16_384}a\n" => /line 1: a row has at most 16384 cells/,
    "a,b\n1,\"#{"x" * (9 << 20)}" => /line 2: a row has at most 8 MB/
  }.freeze

  def test_the_ways_to_save_one_table
    SAVED.each { |text| assert_equal VALUES, columns(text), text.inspect }
  end

  def test_a_bad_file_is_refused_with_its_line
    REFUSALS.each { |text, message| refuses(message, text) }
    assert_refused(/gone.csv/, Tf::NotFoundError) { from_csv("#{@folder}/gone.csv") }
    assert_refused(/not a regular file/) { from_csv(@folder) }
  end

  def test_a_cut_off_gzip_is_never_whole
    whole = Zlib.gzip(PLAIN)
    (2...whole.size).each { |size| assert_refused(/cut short/, Tf::DataLossError) { dataset(whole[0, size]) } }
  end

  def test_options_describe_the_file
    assert_equal VALUES, columns(PLAIN.encode("Windows-1252"), encoding: "Windows-1252")
    assert_equal VALUES, columns("\"From,to\nx,y\n#{PLAIN}", skip: 2)
    assert_equal VALUES, columns("Zoë,1.5\nAl,2", header: false, names: %i[name price])
    assert_equal VALUES, columns("a,a\nZoë,1.5\nAl,2", names: %w[name price])
    assert_equal({column_1: [1], column_2: ['"x" y']},
                 columns("1:\"x\" y", header: false, separator: ":", quotes: false))
    assert_equal({b: [2]}, columns("a,b,a\n1,2,3\n", columns: [:b]))
    assert_equal({column_1: [0], a: [5]}, columns(",a\n0,5\n"))
    assert_equal({a: ["x", "", "y; z"]}, columns("a\nx\n\"\"\n\ny; z\n"))
  end

  def test_a_header_of_numbers_that_is_plainly_one
    assert_equal({land: %w[DE FR], "2019": [1, 3], "2020": [2, 4]}, columns("land,2019,2020\nDE,1,2\nFR,3,4\n"))
    assert_equal %i[column_1 1990 2000 2010], columns(",1990,2000,2010\nDE,1,2,3\n").keys
    assert_equal({column_1: [0, 1], "0": [5, 7], "1": [6, 8]}, columns(",0,1\n0,5,6\n1,7,8\n"))
    ["Al,2019,2020\nJo,2001,2005\n", "Al,1950,2010\nJo,800,3000\n", "Al,2000,2000,2000\nJo,1,2,3\n",
     "Al,2019\nJo,5\n", ",0,1\n1,0,0\n1,1,0\n"].each { refuses(/header: false/, _1) }
  end

  def test_a_header_with_one_name_is_no_title
    assert_equal({name: %w[x y]}, columns("name,,\nx,,\ny,,\n"))
    assert_equal({column_1: %w[A B], column_2: %w[x y], v: %w[p q]}, columns(",,v\nA,x,p\nB,y,q\n"))
    assert_equal %i[a b c], columns(",,Title\n\na,b,c\nx,y,z\n").keys
    refuses(/line 1 may be a title or the header/, "name,,\nx,,\ny,left,\nz,,\n")
  end

  def test_a_file_that_changes_during_a_pass
    ["a,b\n1,2\n", "a,b\n#{"33,44\n" * 90_000}"].each do |text|
      batches = dataset("a,b\n#{"1111,2222\n" * 40_000}", batch_size: 10_000)

      assert_refused(/table.csv: it changed while it was read/, Tf::DataLossError) { batches.each { write(text) } }
    end
  end

  def test_several_files_are_matched_by_name
    paths = [write("a,b\n1,x\n", "1.csv"), Pathname(write(Zlib.gzip("b;a\ny;2.5\n"), "2.csv.gz")),
             write("a,b\n", "3.csv")]

    assert_equal({a: [1.0, 2.5], b: %w[x y]}, plain(from_csv(paths, batch_size: 9).first))
    assert_refused(/has no column :c/) { from_csv([*paths, write("a,b,c\n1,2,3\n")]) }
  end

  def test_any_table_comes_back_however_it_is_saved
    random = Random.new(18)
    60.times do
      rows = Array.new(random.rand(2..12)) { random_row(random) }
      text = save([%w[id note price], *rows], random)
      expected = %i[id note price].zip(rows.transpose).to_h

      assert_equal expected, columns(text), text.inspect
    end
  end

  private

  def random_row(random)
    letters = Array.new(random.rand(6)) { ["é", " ", ",", ";", "\t", "\n", "\r\n", '"', "x"].sample(random:) }
    [random.rand((-2**62)..(2**62)), letters.join, random.rand(-999..999) / 4.0]
  end

  def save(rows, random)
    pick = ->(*choices) { choices.sample(random:) }
    separator = pick.call(",", ";", "\t", "|")
    mark = separator == "," ? "." : pick.call(".", ",")
    lines = rows.map do |row|
      cells = row.map { |cell| cell.is_a?(String) ? %("#{cell.gsub('"', '""')}") : cell.to_s.tr(".", mark) }
      cells.join(separator + pick.call("", " "))
    end
    lines.insert(random.rand(lines.size), pick.call("", separator * 2))
    lines.unshift(*pick.call([], ["Title"], ["Title#{separator * 2}", ""]))
    text = "\uFEFF#{lines.join(pick.call("\n", "\r\n", "\r"))}".encode(pick.call("UTF-8", "UTF-16LE"))
    pick.call(text, Zlib.gzip(text))
  end
end
