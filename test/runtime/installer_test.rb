# frozen_string_literal: true

require "test_helper"

class InstallerTest < Minitest::Test
  # Stands in for pip: writes a package's files into --target, and may stop halfway.
  FAKE_PIP = <<~SH
    #!/bin/sh
    case "$*" in *--version*) case "$*" in *install*) ;; *) exit 0;; esac;; esac
    echo "$*" >> "$LOG"
    while [ "$1" != --target ]; do shift; done
    mkdir -p "$2/tensorflow" && cd "$2/tensorflow" && touch libtensorflow_cc.so.2 __init__.py
    [ -z "$CUT_OFF" ] || exit 1
    sleep 0.2
    touch libtensorflow_framework.so.2 THIRD_PARTY_NOTICES.txt
    mkdir ../ai_edge_litert && touch ../ai_edge_litert/libLiteRt.so
  SH
  KEPT = %w[THIRD_PARTY_NOTICES.txt libLiteRt.so libtensorflow_cc.so.2 libtensorflow_framework.so.2].freeze

  def setup
    @folder = Dir.mktmpdir
    File.write("#{@folder}/python3", FAKE_PIP, perm: 0o755)
  end

  def teardown = FileUtils.rm_rf(@folder)

  def test_only_the_libraries_are_kept_and_hashes_are_checked
    assert_predicate install.last, :success?
    assert_equal KEPT, stored
    assert_includes File.read("#{@folder}/log"), "--require-hashes"
  end

  def test_a_cut_off_download_leaves_nothing_to_load
    _, errors, status = install("CUT_OFF" => "1")

    assert_match(/pip could not fetch/, errors)
    assert_equal [false, []], [status.success?, stored]
  end

  def test_two_installs_at_once_fetch_each_library_once
    assert(Array.new(2) { Thread.new { install } }.all? { _1.value.last.success? })
    assert_equal [KEPT, 2], [stored, File.readlines("#{@folder}/log").size]
  end

  def test_missing_pip_is_named
    assert_match(/pip is needed/, install("PATH" => "#{@folder}/none")[1])
  end

  def test_missing_cargo_is_named
    assert_match(/needs cargo/, extconf({"PATH" => @folder}))
  end

  def test_missing_libclang_is_named
    linux_only
    File.write("#{@folder}/hide.rb", <<~RUBY)
      Dir.singleton_class.prepend(Module.new { def glob(*, **) = super.grep_v(/libclang/) })
    RUBY

    assert_match(/needs libclang/, extconf({"CARGO" => "true", "LIBCLANG_PATH" => nil}, "-r#{@folder}/hide"))
  end

  def test_doctor_reports_the_library
    output, _, status = command("doctor")

    assert_includes output, Tf.library_path
    assert_match(/^Threads:  \d+ within ops, \d+ between ops \(usable cores: \d+\)$/, output)
    assert_predicate status, :success?
  end

  # The library here has no GPU kernels, so the probe is told that it has.
  def test_doctor_fails_for_a_gpu_build_that_finds_no_gpu
    skip "this machine has a GPU" if Tf.devices.grep(/GPU/).any?
    File.write("#{@folder}/gpu_build.rb", <<~RUBY)
      require "tensorflow"
      Tf.const_get(:Native).define_singleton_method(:kernel_devices) { |_op| %w[CPU GPU] }
    RUBY
    output, _, status = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", "doctor",
                                    env: {"RUBYOPT" => "-r#{@folder}/gpu_build.rb"})

    assert_includes output, "built for CUDA and found no GPU"
    assert_equal 1, status.exitstatus
  end

  private

  def command(*words, env: {})
    run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", *words, env:)
  end

  def extconf(env, *options)
    run_command(RbConfig.ruby, *options, "#{ROOT}/ext/tensorflow/extconf.rb", env:, chdir: @folder)[1]
  end

  def stored = Dir.glob("#{@folder}/a home/*/*").map { File.basename(_1) }.sort

  def install(env = {})
    env = {"PATH" => "#{@folder}:/usr/bin:/bin", "LOG" => "#{@folder}/log", **env}
    command("install", "--dir", "#{@folder}/a home", env:)
  end
end
