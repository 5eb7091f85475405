# frozen_string_literal: true

require "test_helper"
require "fileutils"
require_relative "support/claims"
require_relative "support/reference"

# The API reference that `rake doc` writes covers the live gem, and its examples are true.
class ReferenceTest < Minitest::Test
  include Claims

  # The short name is outside the module, and the other two exist only beside Rails.
  PUBLIC_ELSEWHERE = /\A(Tf\z|TensorFlow::(Railtie|TensorSerializer)\b)/

  SAMPLE = <<~RUBY
    # A module.
    module ReferenceSample
      module Hidden
        # Has a comment.
        def inherited_well = 1
        def inherited_badly = 2
      end
      private_constant :Hidden

      # A class.
      class Shown
        include Hidden

        LIMIT = 3

        attr_reader :plain

        # Has a false example.
        #
        # @example
        #   1 + 1 # => 3
        def self.sum = 2

        # @api private
        def internal = 4

        # Is private after all.
        def secret = 5

        [:generated].each { |name| define_method(name) { 6 } }
        [:secret].each { |name| private name }
      end
    end
  RUBY

  class << self
    # YARD takes a while, so the tests share one run.
    attr_accessor :gem_reference
  end

  def setup
    needs("yard")
    Tf.singleton_methods # Until something looks them up, the top-level functions have stand-ins.
  end

  slow def test_everything_public_has_a_comment
    assert_empty gem_reference.undocumented
  end

  slow def test_nothing_internal_is_shown
    assert_empty gem_reference.not_public.grep_v(PUBLIC_ELSEWHERE)
    assert_empty gem_reference.stray_pages
  end

  slow def test_examples_are_true
    examples = examples_in(gem_reference)

    assert_empty false_claims(examples)
  end

  def test_the_check_finds_missing_comments_and_false_claims
    Dir.mktmpdir do |project|
      FileUtils.cp_r(%W[#{ROOT}/.yardopts #{ROOT}/rakelib], project)
      FileUtils.mkdir("#{project}/lib")
      File.write("#{project}/lib/sample.rb", SAMPLE)
      load "#{project}/lib/sample.rb"
      reference = reference_of(project, ReferenceSample)

      assert_equal %w[#generated #inherited_badly #plain ::LIMIT],
                   reference.undocumented.map { _1.delete_prefix("ReferenceSample::Shown") }.sort
      assert_equal ["ReferenceSample::Shown#secret"], reference.not_public
      assert_match(/sample\.rb:\d+: gave 2, not 3/, false_claims(examples_in(reference)))
    end
  end

  private

  def gem_reference = self.class.gem_reference ||= reference_of(ROOT, Tf)

  def reference_of(project, root)
    Dir.mktmpdir do |pages|
      command = [RbConfig.ruby, "-Ku", "-e", Reference::SCRIPT, pages]
      output, warnings, status = run_command(*command, chdir: project, deadline: 600)
      assert_empty warnings
      assert_predicate status, :success?
      Reference.new(output, pages, root)
    end
  end

  # A false claim is reported at the line of the `def` or the class that its comment belongs to.
  def examples_in(reference)
    examples = reference.entries.values.flat_map do |entry|
      entry["examples"].map { |code| [code, *entry.values_at("file", "line")] }
    end
    examples.uniq(&:first).map do |code, file, line|
      statements = statements_in("#{code}\n", line)
      [file, statements.map { |source, _, *claim| [source, line, *claim] }]
    end
  end
end
