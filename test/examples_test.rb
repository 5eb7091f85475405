# frozen_string_literal: true

require "test_helper"

class ExamplesTest < Minitest::Test
  parallelize_me!

  %w[digits gradient_tape].each do |name|
    define_method(:"test_#{name}_learns") do
      output, errors, status = run_example(name)

      assert_predicate status, :success?, errors
      assert_empty errors
      assert_operator Float(output[/Held-out accuracy: ([\d.]+)%/, 1]), :>=, 93
    end
  end

  slow def test_the_vae_remembers_more_than_the_mean_image
    output, errors, status = run_example("vae")

    assert_predicate status, :success?, errors
    assert_empty errors
    assert_operator Float(output[/Held-out error: (\d+)%/, 1]), :<=, 70
  end

  def test_the_rails_app_scores_records_in_a_job
    needs "rails", "active_job"
    output, errors, = run_example("rails_scoring", MODELS)

    assert_match(/churn took .* ms\ncustomer 1: risk 0.5\ncustomer 2: risk 0.9/, output, errors)
  end

  private

  # Runs it from the root of a stand-in for the checkout, which it must leave as it found it.
  def run_example(name, *arguments)
    Dir.mktmpdir do |checkout|
      FileUtils.cp_r("#{ROOT}/examples", checkout)
      files = -> { Dir.glob("**/*", File::FNM_DOTMATCH, base: checkout) }
      before = files.call
      result = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "examples/#{name}.rb", *arguments, chdir: checkout)

      assert_equal before, files.call
      result
    end
  end
end
