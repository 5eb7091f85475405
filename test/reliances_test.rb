# frozen_string_literal: true

require "test_helper"

# docs/reliances.md names only files and tests that exist.
class ReliancesTest < Minitest::Test
  def test_each_file_exists
    named = rows.flat_map { |row| quoted(row[-2]) }.grep(%r{\.r[bs]\z|/\z})
    paths = Dir.glob("{lib/tensorflow,ext/tensorflow/{core/,}src}/**/*", base: ROOT)

    refute_empty named
    assert_empty(named.reject { |name| paths.any? { |path| path.end_with?("/#{name.chomp("/")}") } })
  end

  def test_each_ruby_test_exists
    missing = rows.flat_map do |row|
      files, names = quoted(row.last).grep_v(/::| /).partition { |name| name.end_with?(".rb") }
      source = files.map { |file| read("test/#{file}") }.join
      # A name with a star stands for generated tests.
      names.grep_v(/\*/).reject { |name| source.match?(/def test_#{name}\b/) }
    end

    assert_empty missing
  end

  def test_each_rust_test_exists
    named = rows.flat_map { |row| quoted(row.last) }.grep(/::/)
    missing = named.reject do |name|
      *modules, function = name.split("::") - ["tests"]
      source = read("ext/tensorflow/core/src/#{modules.join("/")}{.rs,/mod.rs,/tests.rs}")
      source.include?("fn #{function}(")
    end

    refute_empty named
    assert_empty missing
  end

  private

  def rows = read("docs/reliances.md").lines.grep(/\A\| .*`/).map { |line| line.chomp(" |\n").split(" | ") }
  def quoted(cell) = cell.scan(/`([^`]+)`/).flatten

  def read(pattern)
    paths = Dir.glob(pattern, base: ROOT)
    refute_empty paths, pattern
    paths.map { |path| File.read("#{ROOT}/#{path}", encoding: "UTF-8") }.join
  end
end
