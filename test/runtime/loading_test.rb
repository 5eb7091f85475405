# frozen_string_literal: true

require "test_helper"
require "fileutils"

class LoadingTest < Minitest::Test
  def test_require_loads_no_library_and_starts_no_thread
    linux_only

    assert_equal "[false, 0]\n", run_ruby(<<~RUBY).first
      threads = status_field("Threads")
      require "tensorflow"
      p [File.read("/proc/self/maps").include?("libtensorflow_cc"), status_field("Threads") - threads]
    RUBY
  end

  def test_first_use_is_silent_and_leaves_the_environment_alone
    assert_equal [1, []], in_child("[Tf.exp(0.0).value, ENV.to_a - before]", before: "before = ENV.to_a")
  end

  def test_the_users_log_level_is_honoured
    script = 'require "tensorflow"; (Tf::Strings.regex_replace("a", "(", "") rescue nil); Tf.exp(0.0)'
    logs = ->(env) { run_ruby(script, env:, keep_logs: true)[1] }

    refute_empty logs.call("TF_CPP_MIN_LOG_LEVEL" => "0")
    assert_empty logs.call("TF_CPP_MIN_LOG_LEVEL" => nil, "TF_ENABLE_ONEDNN_OPTS" => nil)
  end

  def test_version_and_path
    assert_match(/\A2\.\d+\.\d+/, Tf.library_version)
    assert_path_exists Tf.library_path
  end

  def test_configure_comes_before_first_use
    Tf.library_version

    assert_refused(/before TensorFlow's first use/, Tf::FailedPreconditionError) { Tf.configure(threads: 1) }
    assert_match(/threads: must be/, in_child("Tf.configure(threads: -1) rescue $!.message"))
  end

  def test_with_one_thread_a_single_thread_does_the_work
    linux_only
    ticks = in_child(<<~RUBY)
      Tf.configure(threads: 1, onednn: false)
      matrix = Tf::Random.uniform([1500, 1500])
      cpu_ticks = -> { Dir["/proc/self/task/*/stat"].to_h { [_1, File.read(_1).rpartition(") ").last.split[11].to_i] } }
      before = cpu_ticks.call
      5.times { matrix.matmul(matrix) }
      cpu_ticks.call.map { |thread, used| used - before.fetch(thread, 0) }
    RUBY

    assert_operator ticks.max, :>, 0.8 * ticks.sum
  end

  def test_no_library_says_what_was_tried_and_what_to_run
    Dir.mktmpdir do |folder|
      FileUtils.cp_r("#{ROOT}/lib", folder)
      env = {"TENSORFLOW_DIR" => "#{folder}/none"}
      message, version = in_child(<<~RUBY, before: "$:.unshift('#{folder}/lib')", env:)
        Tf.ffi_lib = "libabsent.so"
        message = begin; Tf.exp(0.0); rescue Tf::LibraryError => e; e.message; end
        Tf.ffi_lib = [#{Tf.library_path.inspect}]
        [message, Tf.library_version]
      RUBY

      assert_match(%r{#{folder}/none.*libabsent\.so.*tensorflow-ruby install}m, message)
      assert_equal Tf.library_version, version
    end
  end

  def test_an_old_library_is_refused
    Dir.mktmpdir do |folder|
      compile_library("#{folder}/libtensorflow.so", 'const char *TF_Version(void) { return "2.4.0"; }')
      output, _, status = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", "doctor",
                                      env: {"TENSORFLOW_DIR" => folder})

      assert_match(/libtensorflow\.so: TensorFlow 2\.4\.0 is too old.*tensorflow-ruby install/m, output)
      refute_predicate status, :success?
    end
  end

  def test_a_platform_gem_for_other_rubies_says_so
    Dir.mktmpdir do |folder|
      FileUtils.cp_r("#{ROOT}/lib", folder)
      FileUtils.rm_r(Dir.glob("#{folder}/lib/tensorflow/{tensorflow_ruby.*,[0-9]*}"))
      Dir.mkdir("#{folder}/lib/tensorflow/2.7")
      command = [RbConfig.ruby, "--disable-gems", "-I#{folder}/lib", "-e", 'require "tensorflow"']

      assert_match(/built for Ruby 2\.7, and this is/, run_command(*command, unsetenv_others: true)[1])
    end
  end

  slow def test_a_cpu_without_avx_is_refused
    emulator = "/usr/bin/qemu-x86_64"
    skip "needs qemu-user on x86-64" unless RUBY_PLATFORM.start_with?("x86_64") && File.exist?(emulator)
    ruby = [RbConfig.ruby, "-I#{ROOT}/lib", "-rtensorflow", "-e", "Tf.exp(0.0)"]
    _, errors, = run_command(emulator, "-cpu", "Nehalem", *ruby)

    assert_match(/no AVX.*LibraryError.*tensorflow-ruby doctor/m, errors)
  end

  {
    "openssl" => 'OpenSSL::PKey::EC.generate("prime256v1").then { _1.verify("SHA256", _1.sign("SHA256", "a"), "a") }',
    "google/protobuf" =>
      'require("google/protobuf/wrappers_pb").then { Google::Protobuf::Int32Value.decode("\b\a").value == 7 }',
    "vips" => 'Vips::Image.new_from_buffer(Vips::Image.black(3, 2).write_to_buffer(".jpg"), "").width == 3'
  }.each do |feature, use|
    define_method(:"test_#{feature}_works_in_both_orders") do
      needs feature
      ours = "Tf::Image.decode_jpeg(Tf::Image.encode_jpeg(Tf.zeros([2, 3, 1], dtype: :uint8))).shape == [2, 3, 1]"

      assert_equal [true] * 2, in_child("[#{ours}, #{use}]", before: "require '#{feature}'; #{use}")
      assert_equal [true] * 3, in_child("[#{ours}, require('#{feature}').then { #{use} }, #{ours}]")
    end
  end
end
