# frozen_string_literal: true

require "test_helper"
require "tensorflow/cli"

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
    cd .. && mkdir ai_edge_litert && touch ai_edge_litert/libLiteRt.so ai_edge_litert/libLiteRtWebGpuAccelerator.so
    [ -z "$EXTRA" ] || cp -R "$EXTRA/." .
    while [ "$1" != -r ]; do shift; done
    cat "$2" >> "$LOG.requirements"
  SH
  LITE = %w[libLiteRt.so libLiteRtWebGpuAccelerator.so].freeze
  KEPT = ["THIRD_PARTY_NOTICES.txt", *LITE, "libtensorflow_cc.so.2", "libtensorflow_framework.so.2"].freeze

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
    assert_equal [KEPT, 2], [stored, fetches]
  end

  def test_lite_fetches_only_litert_and_gpu_adds_its_accelerator
    2.times { install({}, "--lite") }

    assert_equal [["libLiteRt.so"], 1], [stored, fetches]
    install({}, "--lite", "--gpu")
    install({}, "--lite")

    assert_equal [LITE, 2], [stored, fetches]
  end

  def test_a_full_install_completes_a_folder_without_the_accelerator
    install({}, "--lite")

    assert_predicate install.last, :success?
    assert_equal KEPT, stored
  end

  def test_gpu_puts_the_cuda_libraries_where_tensorflow_looks
    skip "there is a CUDA build only for Linux x86-64" unless RUBY_PLATFORM.start_with?("x86_64-linux")
    write_cuda_packages("#{@folder}/extra")

    assert_match(%r{has no nvidia/cublas/lib/libcublas}, install({}, "--gpu")[1])
    assert_empty stored
    folder = install({"EXTRA" => "#{@folder}/extra"}, "--gpu").first[/ is in (.*)/, 1]
    library = File.dirname(Dir.glob("#{folder}/**/libtensorflow_framework.so.2").first)
    sought = %w[cudnn/lib/libcudnn.so.9 cudnn/LICENSE cublas/lib/libnvrtc.so.12
                cuda_nvcc/bin/ptxas cuda_nvcc/nvvm/libdevice/libdevice.10.bc]

    sought.each { |name| assert_path_exists "#{library}/../nvidia/#{name}" }
    assert_empty Dir.glob("#{folder}/**/*.h")
    assert_match(/^nvidia-cudnn-cu12==9[\d.]+ --hash=sha256:\h{64}$/, File.read("#{@folder}/log.requirements"))
    assert_equal "#{library}/libtensorflow_cc.so.2", in_child(<<~RUBY, env: {"TENSORFLOW_DIR" => folder})
      require "tensorflow/library/search"
      Tf.const_get(:Library)::Search.files.first
    RUBY
  end

  def test_the_build_asks_for_litert_alone_by_flag_or_by_variable
    fetch_line = lambda do |env, *flags|
      env = {"CARGO" => "true", "LIBCLANG_PATH" => @folder, "PATH" => "#{@folder}:/bin", **env}
      run_command(RbConfig.ruby, "#{ROOT}/ext/tensorflow/extconf.rb", *flags, env:, chdir: @folder)
      File.read("#{@folder}/Makefile")[/install --if-missing.*/]
    end
    lines = [fetch_line.call({}, "--lite"), fetch_line.call({"TENSORFLOW_LITE" => "1"}),
             fetch_line.call({"TENSORFLOW_LITE" => "0"}), fetch_line.call({}, "--lite", "--skip-download")]

    assert_equal ["install --if-missing --lite", "install --if-missing --lite", "install --if-missing", nil], lines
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
    assert_includes output, "TensorFlow works.\nLiteRT works."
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

  def test_each_reason_for_a_missing_gpu_is_explained
    not_loaded = ->(name) { "W0000 00:00:1 1 dso_loader.cc:1] Could not load dynamic library '#{name}'; dlerror: no\n" }
    no_device = "E0000 00:00:1 1 cuda_platform.cc:1] failed call to cuInit: CUDA_ERROR_NO_DEVICE\n"

    assert_match(/driver \(libcuda.so.1\) was not found/, explain(not_loaded.call("libcuda.so.1")))
    assert_match(/not be loaded: libcudnn.so.9\. .*install --gpu/, explain(not_loaded.call("libcudnn.so.9")))
    assert_match(/driver \(470.82.01\) is too old/, explain("", driver: "470.82.01"))
    assert_match(/too old/, Tf.const_get(:CLI)::MissingGpu.new("CUDA driver version is insufficient").failure_advice)
    refute_match(/too old/, explain(no_device, driver: "570.86.15"))
    assert_match(/offers this process no GPU.*"-1", which hides every GPU.*cuInit/m, explain(no_device, visible: "-1"))
  end

  private

  def explain(log, driver: nil, visible: nil)
    before = ENV.fetch("CUDA_VISIBLE_DEVICES", nil)
    ENV["CUDA_VISIBLE_DEVICES"] = visible
    file = "#{@folder}/version#{driver}"
    File.write(file, "NVRM version: NVIDIA UNIX x86_64 Kernel Module  #{driver}  Wed Oct 27 2021\n") if driver
    Tf.const_get(:CLI)::MissingGpu.new(log, driver_file: file).to_s
  ensure
    ENV["CUDA_VISIBLE_DEVICES"] = before
  end

  def write_cuda_packages(root)
    Tf.const_get(:Library)::CudaPackage::PINNED.each do |package|
      names = [*package.patterns, "include/header.h"].map { "#{package.folder}/#{_1.tr("*", "x")}" }
      [*names, "#{package.licence_folder}/LICENSE"].each do |name|
        FileUtils.mkdir_p(File.dirname("#{root}/#{name}"))
        FileUtils.touch("#{root}/#{name}")
      end
    end
  end

  def fetches = File.readlines("#{@folder}/log").size

  def command(*words, env: {})
    run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", *words, env:)
  end

  def extconf(env, *options)
    run_command(RbConfig.ruby, *options, "#{ROOT}/ext/tensorflow/extconf.rb", env:, chdir: @folder)[1]
  end

  def stored = Dir.glob("#{@folder}/a home/*/*").map { File.basename(_1) }.sort

  def install(env = {}, *flags)
    env = {"PATH" => "#{@folder}:/usr/bin:/bin", "LOG" => "#{@folder}/log", **env}
    command("install", "--dir", "#{@folder}/a home", *flags, env:)
  end
end
