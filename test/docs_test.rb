# frozen_string_literal: true

require "test_helper"
require_relative "support/claims"

# Runs the ```ruby blocks of each page in order, in one binding of a child process, and checks each `# => literal`
# and `# raises ErrorClass` that ends a top-level statement. A block fenced as ```rb is not run.
class DocsTest < Minitest::Test
  include Claims

  parallelize_me!

  BLOCK = /^ *```ruby *\n(.*?)^ *``` *$/m

  Dir.glob(%w[README.md docs/*.md], base: ROOT).each do |page|
    define_method(:"test_#{page}") do
      text = File.read("#{ROOT}/#{page}", encoding: "UTF-8")
      needs "active_job" if text.include?('require "active_job"')

      assert_empty problems(page, text)
    end
  end
  slow :"test_docs/photos.md"

  def test_false_claims_are_reported
    report = problems("page.md", <<~MARKDOWN)
      ```ruby
      x = Tf.constant([0.1, 2])  # => [0.1, 2.0]
      x * 2                      # => [0.2, 5.0]
      x.cast(:int32)             # => [0.0, 2.0]
      x[0]                       # raises Tf::Error
      x
        .reshape([3])
      # raises Tf::InvalidArgumentError
      ```
    MARKDOWN

    assert_equal %w[3 4 5], report.scan(/page\.md:(\d+)/).flatten
  end

  private

  def problems(page, text)
    statements = text.enum_for(:scan, BLOCK).flat_map do |(code)|
      statements_in(code, text[...Regexp.last_match.begin(1)].count("\n") + 1)
    end
    statements.empty? ? "" : false_claims([[page, statements]])
  end
end
