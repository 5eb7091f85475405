# frozen_string_literal: true

require "test_helper"
require "fileutils"
require "ripper"

# Runs the ```ruby blocks of each page in order, in one binding of a child process, and checks each `# => literal`
# and `# raises ErrorClass` that ends a top-level statement. A block fenced as ```rb is not run.
class DocsTest < Minitest::Test
  parallelize_me!

  BLOCK = /^ *```ruby *\n(.*?)^ *``` *$/m
  CLAIM = /\A# (=>|raises) (.+)/
  MODELS = "#{ROOT}/test/fixtures/models".freeze

  CHECKER = <<~'RUBY'
    require "tensorflow"

    module Page
      module_function

      def run(page, statements)
        scope = TOPLEVEL_BINDING.dup
        statements.each do |source, line, kind, claim|
          problem = check(kind, claim) { scope.eval(source, page, line) }
          warn "#{page}:#{line}: #{problem}" if problem
        end
      end

      def check(kind, claim)
        result = yield
        return "raised nothing, not #{claim}" if kind == "raises"

        "gave #{plain(result).inspect}, not #{claim}" if kind && !same?(TOPLEVEL_BINDING.eval(claim), plain(result))
      rescue StandardError => e
        raise unless kind == "raises" && e.is_a?(Object.const_get(claim))
      end

      def plain(result)
        case result
        when Tf::Tensor, Tf::Variable then result.value
        when Array then result.map { plain(_1) }
        when Hash then result.transform_values { plain(_1) }
        else result
        end
      end

      def same?(want, have)
        case [want, have]
        in [Float, Float] then want == have || (want - have).abs <= 1e-4 * (1 + want.abs)
        in [Array, Array] then want.size == have.size && want.zip(have).all? { |pair| same?(*pair) }
        in [Hash, Hash] then want.size == have.size && want.all? { |key, item| have.key?(key) && same?(item, have[key]) }
        else want.eql?(have)
        end
      end
    end
  RUBY

  Dir.glob(%w[README.md docs/*.md], base: ROOT).each do |page|
    define_method(:"test_#{page}") { assert_empty problems(page, File.read("#{ROOT}/#{page}", encoding: "UTF-8")) }
  end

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

  # Whatever the page wrote to stderr, which includes its false claims.
  def problems(page, text)
    found = statements(text)
    return "" if found.empty?

    Dir.mktmpdir do |folder|
      FileUtils.cp_r(MODELS, "#{folder}/models") if File.directory?(MODELS)
      _, errors, status = run_ruby("#{CHECKER}Page.run(#{page.inspect}, #{found.inspect})", chdir: folder)
      assert_predicate status, :success?, errors
      errors
    end
  end

  # Each is its source, its line, and the kind and text of its claim.
  def statements(text)
    text.enum_for(:scan, BLOCK).flat_map do |(code)|
      line = text[...Regexp.last_match.begin(1)].count("\n") + 1
      split(code).map { |source| [source, line, *claim(source)].tap { line += source.count("\n") } }
    end
  end

  def split(code)
    code.lines.each_with_object([]) do |line, sources|
      continues = sources.any? && (line.match?(/\A\s*(&?\.\w|# (=>|raises) )/) || Ripper.sexp(sources.last).nil?)
      continues ? sources.last << line : sources << line
    end
  end

  def claim(source)
    comments = Ripper.lex(source).select { |_, type, text| type == :on_comment && text.match?(CLAIM) }
    misplaced = comments.size > 1 || comments.any? { |(line, _), *| line < source.lines.size }
    flunk "a claim must end a top-level statement:\n#{source}" if misplaced
    comments.flat_map { |_, _, text| text.strip.match(CLAIM).captures }
  end
end
