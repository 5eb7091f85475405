# frozen_string_literal: true

require "test_helper"
require "shellwords"

# Installs the gem as a user would. The first two tests compile the extension, and the first also fetches the library.
class InstallTest < Minitest::Test
  MATMUL = <<~RUBY
    require "tensorflow"
    product = Tf.device("CPU:0") { Tf.matmul([[1, 2], [3, 4]], [[5], [6]]) }
    puts product.value.inspect, $LOADED_FEATURES.grep(/tensorflow_ruby/), Tf.library_path
  RUBY
  SERVE = <<~RUBY.freeze
    require "tensorflow"
    p Tf.load_model("#{MODELS}/int8.tflite").predict([[1, 2, 3, 4]])[:y].value
    Tf.exp(0.0) rescue puts $!.message
  RUBY
  # Whatever could lead a child back to this checkout, or to another library.
  INHERITED = /\A(RUBYOPT|RUBYLIB|BUNDLER?_.*|TENSORFLOW_.*)\z/

  def setup
    @folder = File.realpath(Dir.mktmpdir)
    @env = ENV.keys.grep(INHERITED).to_h { |name| [name, nil] }
  end

  def teardown = FileUtils.rm_rf(@folder)

  def test_a_built_gem_fetches_the_library
    home = "#{@folder}/gems"
    ruby "-S", "gem", "build", "tensorflow.gemspec", "--output", "#{@folder}/tensorflow.gem", chdir: ROOT
    ruby "-S", "gem", "install", "--local", "--no-document", "--install-dir", home, "tensorflow.gem"
    @env.update("GEM_HOME" => home, "GEM_PATH" => home)

    assert_matmul ruby("-e", MATMUL), library_under: home
    assert_includes ruby("#{home}/bin/tensorflow-ruby", "doctor"), "TensorFlow works."
  end

  # Bundler clones the last commit, so changes that are not committed take no part.
  def test_a_gemfile_with_a_git_url_uses_a_library_that_is_present
    library = File.dirname(Tf.library_path)
    commit = succeed("git", "rev-parse", "HEAD", chdir: ROOT).chomp
    File.write("#{@folder}/Gemfile", "gem 'tensorflow', git: #{"file://#{ROOT}".inspect}, ref: '#{commit}'\n")
    @env.update("BUNDLE_PATH" => "#{@folder}/bundle", "TENSORFLOW_DIR" => library)
    ruby "-S", "bundle", "install"

    assert_matmul ruby("-rbundler/setup", "-e", MATMUL), library_under: library
    assert_empty Dir.glob("**/libtensorflow_cc*", base: @folder)
  end

  # This one goes through extconf.rb too, with a cargo that hands over the extension that is already built.
  def test_the_lite_option_fetches_only_litert
    File.write("#{@folder}/cargo", <<~SH, perm: 0o755)
      #!/bin/sh
      [ "$1" = --version ] && exit
      mkdir -p target/release && cp #{$LOADED_FEATURES.grep(/tensorflow_ruby/).first.shellescape} target/release/libtensorflow_ruby.so
    SH
    @env["CARGO"] = "#{@folder}/cargo"
    ruby "-S", "gem", "build", "tensorflow.gemspec", "--output", "#{@folder}/tensorflow.gem", chdir: ROOT

    assert_serves_only "tensorflow.gem", "--", "--lite"
  end

  # `rake test:install` builds it.
  def test_the_small_platform_gem_serves
    assert_serves_only "#{ROOT}/pkg/lite/tensorflow-#{Tf::VERSION}-#{Gem::Platform.local}.gem"

    assert_equal "false\n", ruby("-rtensorflow", "-e", "p Tf.const_get(:Native).const_defined?(:Tokenizer)")
    assert_equal 1, Dir.glob("gems/gems/*/vendor/litert-*/LICENSE.txt", base: @folder).size
  end

  private

  def assert_serves_only(*install_arguments)
    home = "#{@folder}/gems"
    ruby "-S", "gem", "install", "--local", "--no-document", "--install-dir", home, *install_arguments
    @env.update("GEM_HOME" => home, "GEM_PATH" => home)

    assert_equal ["libLiteRt.so"], Dir.glob("gems/*/vendor/*/lib*", base: home).map { File.basename(_1) }
    assert_match(/\A\[\[3\]\]\nThis call needs TensorFlow/, ruby("-e", SERVE))
    assert_match(/serving-only.*LiteRT works/m, ruby("#{home}/bin/tensorflow-ruby", "doctor"))
  end

  def ruby(...) = succeed(RbConfig.ruby, ...)

  def succeed(*command, chdir: @folder)
    output, errors, status = run_command(*command, env: @env, deadline: 1800, chdir:)

    assert_predicate status, :success?, "#{command.join(" ")}\n#{output}#{errors}"
    output
  end

  def assert_matmul(output, library_under:)
    product, extension, library = output.lines(chomp: true)

    assert_equal "[[17], [39]]", product
    assert_operator extension, :start_with?, @folder
    assert_operator library, :start_with?, library_under
  end
end
