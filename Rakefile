# frozen_string_literal: true

require "rbconfig"
require "shellwords"

EXTENSION = "lib/tensorflow/tensorflow_ruby.#{RbConfig::CONFIG.fetch("DLEXT")}".freeze
MANIFEST = "ext/tensorflow/Cargo.toml"
# For tools that only development needs.
CACHE = File.join(ENV.fetch("XDG_CACHE_HOME", "#{Dir.home}/.cache"), "tensorflow-ruby")
# The peers of the benchmark, and what prepares their models.
BENCH_PACKAGES = %w[onnxruntime tf2onnx huggingface_hub safetensors tokenizers>=1].freeze

file EXTENSION => FileList["ext/tensorflow/extconf.rb", "ext/tensorflow/{,core/}{Cargo.*,src/**/*.rs}"] do
  Dir.chdir("ext/tensorflow") do
    ruby "extconf.rb", "--skip-download"
    sh "make"
  end
end

desc "Build the extension"
task compile: EXTENSION

def run_suite(part, interpreter: RbConfig.ruby, environment: {})
  files = Dir.glob(ENV.fetch("TEST", []))
  abort "No file matches TEST=#{ENV.fetch("TEST")}" if ENV.key?("TEST") && files.empty?
  options = ENV.fetch("TESTOPTS", "").shellsplit
  sh({"PART" => ENV.fetch("PART", part), **environment}, interpreter, "-w", "test/run.rb", *files, *options)
end

desc "Run the suite on every core (TEST=files picks some, and TESTOPTS holds Minitest's options)"
task(test: :compile) { run_suite(ENV.key?("TEST") ? "all" : "fast") }

namespace :test do
  desc "Run the tests that are marked `slow`, which `rake test` leaves out (minutes)"
  task(slow: :compile) { run_suite("slow") }

  desc "Run the tests of the extension's core crate (SEEDS=n lengthens the property tests)"
  task :rust do
    require_relative "lib/tensorflow/library/search"
    search = TensorFlow.const_get(:Library)::Search
    ruby "exe/tensorflow-ruby", "install", "--if-missing" unless search.files.any? && search.lite_file
    environment = {
      "TENSORFLOW_LIBRARY" => search.files.first,
      "LITERT_LIBRARY" => search.lite_file,
      "TF_CPP_MIN_LOG_LEVEL" => "3"
    }
    sh environment, "cargo", "test", "--quiet", "--locked", "--package", "tensorflow-core", "--manifest-path", MANIFEST
  end

  desc "Install the gem as a user would, from a built gem and from a git URL (minutes)"
  task(install: "gem:lite") { ruby "-Ilib", "-Itest", "test/slow/install.rb" }

  desc "Check that memory stays flat over long runs (minutes)"
  task(soak: :compile) { ruby "-Ilib", "-Itest", "test/slow/soak.rb" }

  desc "Run Sidekiq, Redis and Puma on loopback, under load (minutes)"
  task(servers: :compile) { ruby "-Ilib", "-Itest", "test/slow/servers.rb" }

  desc "Check that Python reads the models, checkpoints and events that the gem writes"
  task(python: %w[compile ^python]) { ruby "-Ilib", "-Itest", "test/slow/python.rb" }

  desc "Compare the models of keras.applications with Python's (minutes; ONLY=regexp picks some)"
  task(applications: %w[compile ^python]) { ruby "-Ilib", "-Itest", "test/slow/applications.rb" }

  desc "Compare generated Lite models with Python's interpreter, under changing shapes (minutes)"
  task(lite: %w[compile ^python]) { ruby "-Ilib", "-Itest", "test/slow/lite.rb" }

  desc "Interrupt and race first use, building, restoring, training and saving, in ROUNDS fresh processes"
  task(chaos: :compile) { ruby "-Ilib", "-Itest", "test/slow/chaos.rb" }

  desc "Run the suite under each documented setting (SETTING=regexp picks some)"
  task(settings: :compile) do
    settings = [%w[TF_ENABLE_ONEDNN_OPTS 1], %w[TEST_THREADS 1], %w[TF_CPP_MIN_LOG_LEVEL 0]]
    settings.select { |name, _| name.match?(ENV.fetch("SETTING", "")) }.each do |name, value|
      run_suite("all", environment: {name => value})
    end
  end

  desc "Call every function and stateless op with bad input, looking for crashes (minutes)"
  task(sweep: :compile) { ruby "-Ilib", "test/sweep/run.rb" }
end

desc "Compare public pretrained models with transformers and sentence-transformers (minutes, and 3 GB of downloads)"
task("test:pretrained" => %w[compile torch_python]) do
  FileList["test/slow/pretrained*.rb"].each do |file|
    sh({"PYTHON" => ENV.fetch("TORCH_PYTHON")}, RbConfig.ruby, "-Ilib", "-Itest", file)
  end
end

desc "Run rustfmt, clippy, RuboCop and the RBS check"
task :lint do
  sh "cargo", "fmt", "--all", "--manifest-path", MANIFEST, "--check"
  sh "cargo", "clippy", "--workspace", "--all-targets", "--locked", "--manifest-path", MANIFEST,
     "--", "--deny", "warnings"
  ruby Gem.bin_path("rubocop", "rubocop")
  rbs = Gem::Specification.find_by_name("rbs")
  ruby File.join(rbs.gem_dir, "exe/rbs"), "-r", "pathname", "-I", "sig", "validate", "--silent"
end

desc "Compare speed with Python TensorFlow and ONNX Runtime (ONLY=regexp picks rows)"
task bench: %i[compile python] do
  sh ENV.fetch("PYTHON"), "-m", "pip", "install", "--quiet", *BENCH_PACKAGES
  ENV["MODELS"] = "#{CACHE}/bench"
  ruby "-Ilib", "bench/run.rb"
end

desc "Write the tests' fixtures again, with Python"
task oracle: :python do
  FileList["test/oracle/{record,export}*.py"].each do |script|
    sh({"TF_ENABLE_ONEDNN_OPTS" => "0"}, ENV.fetch("PYTHON"), script)
  end
end

# Sets PYTHON to one with the pinned TensorFlow, in a virtual environment outside the project, unless it is set.
task :python do
  next if ENV.key?("PYTHON")

  require_relative "lib/tensorflow/library/package"
  package = TensorFlow.const_get(:Library)::Package
  home = "#{CACHE}/python-#{package::VERSION}"
  sh "python3", "-m", "venv", home unless File.exist?("#{home}/bin/pip")
  sh "#{home}/bin/pip", "install", "--quiet", "tensorboard", "pillow",
     *%i[cpu lite].map { |flavor| package.find(flavor).then { "#{_1.name}==#{_1.version}" } }
  ENV["PYTHON"] = "#{home}/bin/python"
end

# Sets TORCH_PYTHON to one with the libraries of the pretrained models' publishers, unless it is set.
task :torch_python do
  next if ENV.key?("TORCH_PYTHON")

  home = "#{CACHE}/python-torch"
  sh "python3", "-m", "venv", home unless File.exist?("#{home}/bin/pip")
  sh "#{home}/bin/pip", "install", "--quiet", *%w[torch torchvision pillow transformers sentence-transformers]
  ENV["TORCH_PYTHON"] = "#{home}/bin/python"
end

task default: :test
