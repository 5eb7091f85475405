# frozen_string_literal: true

require "test_helper"

# Each link in the manual, and each mention of a page in the code, leads to a file and a heading that exist.
class DocsLinksTest < Minitest::Test
  MANUAL = Dir.glob("docs/*.md", base: ROOT).freeze
  PAGES = (MANUAL + %w[README.md CONTRIBUTING.md examples/README.md]).freeze
  SOURCES = %w[lib/**/*.rb examples/*.rb exe/* bin/* ext/tensorflow/{*.rb,src/**/*.rs,core/src/**/*.rs}].freeze

  def test_links_in_pages
    broken = PAGES.flat_map do |page|
      links_in(page).reject { |link| exists?(link, from: page) }.map { |link| "#{page}: #{link}" }
    end

    assert_empty broken
  end

  def test_pages_that_the_code_names
    links = Dir.glob(SOURCES, base: ROOT).flat_map { |file| read(file).scan(%r{\bdocs/[\w-]+\.md(?:#[\w-]+)?}) }

    refute_empty links
    assert_empty(links.reject { |link| exists?(link, from: "README.md") })
  end

  def test_the_readme_lists_every_page
    assert_empty MANUAL - links_in("README.md")
  end

  def test_broken_links_are_found
    assert exists?("../README.md#manual", from: "docs/keras.md")
    refute exists?("#manual", from: "docs/keras.md")
    refute exists?("README.md", from: "docs/keras.md")
  end

  private

  def read(path) = File.read(File.expand_path(path, ROOT), encoding: "UTF-8")

  def prose_of(page) = read(page).gsub(/^ *```.*?^ *```$/m, "")

  # Code such as `signatures[name](x=x)` only looks like a link.
  def links_in(page) = prose_of(page).gsub(/`[^`]*`/, "").scan(/\]\(([^)]+)\)/).flatten.grep_v(/\Ahttps?:/)

  def exists?(link, from:)
    path, anchor = link.split("#", 2)
    target = path.empty? ? File.join(ROOT, from) : File.expand_path(path, File.join(ROOT, File.dirname(from)))
    File.exist?(target) && (anchor.nil? || anchors_of(target).include?(anchor))
  end

  # As GitHub makes them from headings.
  def anchors_of(page) = prose_of(page).scan(/^#+ (.+)$/).flatten.map { _1.downcase.gsub(/[^\w -]/, "").tr(" ", "-") }
end
