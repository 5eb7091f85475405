# frozen_string_literal: true

require "ripper"

# Ruby code in the manual or in a comment makes claims: `# => literal` or `# raises ErrorClass` at
# the end of a top-level statement. This splits such code; ClaimChecker runs it in a child process.
module Claims
  CLAIM = /\A# (=>|raises) (.+)/
  CONTINUATION = /\A\s*(&?\.\w|# (=>|raises) )/

  # Each is its source, its line, and the kind and text of its claim.
  def statements_in(code, first_line)
    line = first_line
    split_statements(code).map do |source|
      statement = [source, line, *claim_of(source)]
      line += source.count("\n")
      statement
    end
  end

  # Runs each script, a pair of a file's name and its statements. Returns what they wrote to
  # stderr, which includes their false claims.
  def false_claims(scripts)
    Dir.mktmpdir do |folder|
      File.binwrite("#{folder}/scripts", Marshal.dump(scripts))
      _, errors, status = run_ruby(<<~RUBY, deadline: 600)
        require #{File.join(__dir__, "claim_checker").inspect}
        Marshal.load(File.binread(#{"#{folder}/scripts".inspect})).each { ClaimChecker.run(*_1) }
      RUBY
      assert_predicate status, :success?, errors
      errors
    end
  end

  private

  def split_statements(code)
    code.lines.each_with_object([]) do |line, sources|
      continues = sources.any? && (line.match?(CONTINUATION) || Ripper.sexp(sources.last).nil?)
      continues ? sources.last << line : sources << line
    end
  end

  def claim_of(source)
    comments = Ripper.lex(source).select { |_, type, text| type == :on_comment && text.match?(CLAIM) }
    misplaced = comments.size > 1 || comments.any? { |(line, _), *| line < source.lines.size }
    flunk "a claim must end a top-level statement:\n#{source}" if misplaced
    comments.flat_map { |_, _, text| text.strip.match(CLAIM).captures }
  end
end
