# frozen_string_literal: true

# Other Rubies, and the platform gems.

NEWER_RUBIES = %w[3.4 4.0].freeze

def conda_ruby(series)
  home = "#{CACHE}/ruby-#{series}"
  sh(*%W[micromamba create -y -q -p #{home} -c conda-forge ruby=#{series}]) unless File.exist?(home)
  "#{home}/bin/ruby"
end

# RUBIES=a:b, or else the block's.
def chosen_rubies = (ENV["RUBIES"] ||= yield.join(":")).split(":")

# Returns that Ruby's series and its extension. Each Ruby keeps its own build folder.
def compile_for(ruby, lite: false)
  series = IO.popen([ruby, "-e", 'print RUBY_VERSION[/\d+\.\d+/]'], &:read)
  is_this_ruby = File.identical?(ruby, RbConfig.ruby)
  return [series, EXTENSION] if is_this_ruby && !lite

  target = is_this_ruby ? "ext/tensorflow/target" : "ext/tensorflow/target/ruby-#{series}"
  sh({"RUBY" => ruby}, "cargo", "build", "--release", "--locked", "--manifest-path", MANIFEST, "--target-dir", target,
     *("--no-default-features" if lite))
  [series, "#{target}/release/libtensorflow_ruby.so"]
end

# Puts it where lib/tensorflow.rb looks first.
def install_extension(ruby, root, lite: false)
  series, built = compile_for(ruby, lite:)
  mkdir_p "#{root}/lib/tensorflow/#{series}"
  install built, "#{root}/lib/tensorflow/#{series}/#{File.basename(EXTENSION)}"
  series
end

def native_spec(series)
  Gem::Specification.load("tensorflow.gemspec").dup.tap do |spec|
    spec.platform = Gem::Platform.local
    spec.extensions = []
    spec.files = spec.files.grep_v(%r{\Aext/})
    major, minor = series.max.split(".").map(&:to_i)
    spec.required_ruby_version = [">= #{series.min}", "< #{major}.#{minor + 1}.dev"]
  end
end

# Stages a platform gem for the Rubies with those files of vendor/, and writes it into the folder.
def build_platform_gem(rubies, libraries, folder, lite: false)
  require "rubygems/package"
  require "tmpdir"
  mkdir_p folder
  Dir.mktmpdir("stage", File.expand_path(folder)) do |stage|
    spec = native_spec(rubies.map { |own| install_extension(own, stage, lite:) })
    sh "strip", *Dir.glob("lib/tensorflow/*/*.so", base: stage), chdir: stage if lite
    link_into(stage, [*spec.files, *libraries])
    # LiteRT's package has no copy of its licence, which is the one that TensorFlow and this gem have.
    Dir.glob("vendor/*", base: stage) { |library| cp "LICENSE.txt", "#{stage}/#{library}" }
    spec.files = Dir.glob("**/*", base: stage).select { |file| File.file?("#{stage}/#{file}") }
    Dir.chdir(stage) { Gem::Package.build(spec, false, false, "../#{spec.file_name}") }
  end
end

def link_into(stage, files)
  files.each do |file|
    mkdir_p File.dirname("#{stage}/#{file}"), verbose: false
    ln file, "#{stage}/#{file}", verbose: false
  end
end

namespace :test do
  desc "Run the tests on Ruby #{NEWER_RUBIES.join(" and ")} (or on RUBIES=a:b)"
  task rubies: :compile do
    chosen_rubies { NEWER_RUBIES.map { conda_ruby(_1) } }.each do |interpreter|
      series = install_extension(interpreter, ".")
      run_suite("all", interpreter:)
    ensure
      rm_rf "lib/tensorflow/#{series}" if series
    end
  end

  desc "Install the platform gem on each Ruby, with no tools on PATH, and run two models"
  task native: "gem:native" do
    ruby "-Ilib", "-Itest", "test/slow/native_gem.rb"
  end
end

namespace :gem do
  desc "Build a Linux gem that needs no Rust, clang or pip (RUBIES=a:b lists the Rubies to build for)"
  task native: :compile do
    rubies = chosen_rubies { [RbConfig.ruby, *NEWER_RUBIES.map { conda_ruby(_1) }] }
    ruby "exe/tensorflow-ruby", "install"
    build_platform_gem(rubies, FileList["vendor/{tensorflow-*-cpu,litert-*}/*"], "pkg")
  end

  # It has the same name as the full one, so it goes into a folder of its own.
  desc "Build a small Linux gem that only serves .tflite models (for this Ruby, or for RUBIES=a:b)"
  task lite: :compile do
    require_relative "../lib/tensorflow/library/search"
    library = TensorFlow.const_get(:Library)
    ruby "exe/tensorflow-ruby", "install", "--lite"
    litert = "vendor/#{library::Package.folder_name(:lite)}/#{library::Search::LITE_NAME}"
    build_platform_gem(chosen_rubies { [RbConfig.ruby] }, [litert], "pkg/lite", lite: true)
  end
end
