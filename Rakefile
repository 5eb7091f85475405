# frozen_string_literal: true

require "rake/testtask"
require "rbconfig"

EXTENSION = "lib/tensorflow/tensorflow_ruby.#{RbConfig::CONFIG.fetch("DLEXT")}".freeze
MANIFEST = "ext/tensorflow/Cargo.toml"

file EXTENSION => FileList["ext/tensorflow/{Cargo.*,extconf.rb,src/**/*.rs}"] do
  Dir.chdir("ext/tensorflow") do
    ruby "extconf.rb", "--skip-download"
    sh "make"
  end
end

desc "Build the extension"
task compile: EXTENSION

Rake::TestTask.new(test: :compile) do |task|
  task.libs << "test"
  task.pattern = "test/**/*_test.rb"
end

desc "Run rustfmt, clippy, RuboCop and the RBS check"
task :lint do
  sh "cargo", "fmt", "--manifest-path", MANIFEST, "--check"
  sh "cargo", "clippy", "--release", "--locked", "--manifest-path", MANIFEST, "--", "--deny", "warnings"
  ruby Gem.bin_path("rubocop", "rubocop")
  rbs = Gem::Specification.find_by_name("rbs")
  ruby File.join(rbs.gem_dir, "exe/rbs"), "-r", "pathname", "-I", "sig", "validate", "--silent"
end

desc "Compare speed with Python TensorFlow (ONLY=regexp picks rows)"
task bench: :compile do
  ruby "-Ilib", "bench/run.rb"
end

task default: :test
