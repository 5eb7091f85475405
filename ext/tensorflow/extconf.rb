# frozen_string_literal: true

# Writes a Makefile that builds the extension with cargo and then fetches the libraries: with `--lite` or
# TENSORFLOW_LITE=1, only LiteRT. That build has no tokenizer.

require "rbconfig"
require "shellwords"
require_relative "../../lib/tensorflow/library/installer"

def runs?(*command) = system(*command, out: File::NULL, err: File::NULL)

# The places where bindgen looks.
def libclang?
  return true if ENV.key?("LIBCLANG_PATH")
  return runs?("xcode-select", "--print-path") if RUBY_PLATFORM.include?("darwin")

  folders = ["{/usr,/usr/local}/lib*/{,*/,*/*/}", *ENV.fetch("LD_LIBRARY_PATH", "").split(":").map { "#{_1}/" }]
  folders << "#{IO.popen(%w[llvm-config --libdir], &:read).chomp}/" if runs?("llvm-config", "--version")
  folders.any? { |folder| Dir.glob("#{folder}libclang{.so,.so.*,-[0-9]*.so*}").any? }
end

def make_word(text) = text.shellescape.gsub("$", "$$")

cargo = ENV.fetch("CARGO", "cargo")
library = TensorFlow.const_get(:Library)
download = library::Installer.wanted?(ARGV)
lite = library::Installer.lite_only?(ARGV)

abort "tensorflow needs cargo (Rust 1.88 or later) on PATH to build its extension." unless runs?(cargo, "--version")
abort "tensorflow needs libclang to build its extension; on Debian, install libclang-19-dev." unless libclang?
begin
  found = library::Search.lite_found?(accelerator: !lite) && (lite || library::Search.files.any?)
  library::Installer.pip if download && !found
rescue TensorFlow::LibraryError => e
  abort e.message
end

root = File.expand_path("../..", __dir__)
darwin = RUBY_PLATFORM.include?("darwin")
ruby = make_word(RbConfig.ruby)
extension = "tensorflow_ruby.#{RbConfig::CONFIG.fetch("DLEXT")}"
beside_ruby = make_word("#{root}/lib/tensorflow/#{extension}")
fetch = "RUBYOPT= #{ruby} #{make_word("#{root}/exe/tensorflow-ruby")} install --if-missing#{" --lite" if lite}"

File.write("Makefile", <<~MAKE)
  all:
  \tRUBY=#{ruby} #{make_word(cargo)} rustc --release --locked --target-dir target #{"--no-default-features" if lite} \\
  \t  --manifest-path #{make_word("#{__dir__}/Cargo.toml")} #{"-- -C link-arg=-Wl,-undefined,dynamic_lookup" if darwin}
  \trm -f #{beside_ruby}
  \tcp target/release/libtensorflow_ruby.#{darwin ? "dylib" : "so"} #{beside_ruby}

  install:
  \tmkdir -p "$(sitearchdir)/tensorflow"
  \tcp #{beside_ruby} "$(sitearchdir)/tensorflow/"
  \trm -rf target
  \t#{fetch if download}

  clean:
  \trm -rf target
MAKE
