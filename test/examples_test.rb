# frozen_string_literal: true

require "test_helper"

class ExamplesTest < Minitest::Test
  parallelize_me!

  %w[digits gradient_tape].each do |name|
    define_method(:"test_#{name}_learns") do
      output, errors, status = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/examples/#{name}.rb")

      assert_predicate status, :success?, errors
      assert_empty errors
      assert_operator Float(output[/Held-out accuracy: ([\d.]+)%/, 1]), :>=, 93
    end
  end

  def test_the_readme_opens_with_the_demo
    demo = File.read("#{ROOT}/examples/digits.rb").delete_prefix("# frozen_string_literal: true\n\n")

    assert_includes File.read("#{ROOT}/README.md", encoding: "UTF-8"), demo
  end
end
