# frozen_string_literal: true

require "test_helper"

# `rake test:native` builds the platform gem and sets RUBIES.
class NativeGemTest < Minitest::Test
  SCRIPT = <<~RUBY.freeze
    require "tensorflow"
    p [Tf.load_model("#{MODELS}/churn").predict(amounts: [[1] * 4], plan: [1])[:churn].value,
       Tf.load_model("#{MODELS}/pair.tflite").predict(z: [[1] * 4], a: [[1]])[:sum].value]
    puts Tf.library_path
  RUBY

  ENV.fetch("RUBIES").split(":").each do |ruby|
    define_method(:"test_it_installs_and_predicts_with_#{ruby}") do
      Dir.mktmpdir do |home|
        gem = "#{ROOT}/pkg/tensorflow-#{Tf::VERSION}-#{Gem::Platform.local}.gem"
        bare = {env: {"PATH" => "#{home}/none", "GEM_HOME" => home}, unsetenv_others: true, chdir: home, deadline: 600}
        install = ["-rrubygems/gem_runner", "-e", "Gem::GemRunner.new.run(ARGV)", "install", "--local", "-N", gem]
        _, errors, status = run_command(ruby, *install, "--install-dir", home, **bare)

        assert_predicate status, :success?, errors
        output, errors, = run_command(ruby, "-e", SCRIPT, **bare)

        assert_match(/\A\[\[10.0\], \[\[11.0\]\]\]\n#{File.realpath(home)}/, output, errors)
        assert_equal 2, Dir.glob("#{home}/gems/*/vendor/*/LICENSE.txt").size
      end
    end
  end
end
