# frozen_string_literal: true

require_relative "lib/tensorflow/version"

Gem::Specification.new do |spec|
  spec.name = "tensorflow"
  spec.version = TensorFlow::VERSION
  spec.summary = "TensorFlow as a first-class Ruby library"
  spec.authors = ["The tensorflow gem's maintainers"]
  spec.license = "Apache-2.0"
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  spec.files = Dir.glob(%w[README.md LICENSE.txt docs/*.md exe/* lib/**/*.rb sig/**/*.{rbs,yaml}
                           ext/tensorflow/{Cargo.toml,Cargo.lock,extconf.rb,src/**/*.rs}], base: __dir__)
  spec.bindir = "exe"
  spec.executables = ["tensorflow-ruby"]
  spec.extensions = ["ext/tensorflow/extconf.rb"]
end
