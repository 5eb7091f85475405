# frozen_string_literal: true

require_relative "lib/tensorflow/version"

Gem::Specification.new do |spec|
  spec.name = "tensorflow"
  spec.version = TensorFlow::VERSION
  spec.summary = "TensorFlow as a first-class Ruby library"
  spec.description = <<~TEXT
    Compute with tensors, run SavedModel, TF Lite and Keras models, and train your own, with no
    Python at run time. A Rust extension over Google's own build of TensorFlow.
  TEXT
  spec.authors = ["The tensorflow gem's maintainers"]
  spec.license = "Apache-2.0"
  spec.metadata["rubygems_mfa_required"] = "true"

  spec.required_ruby_version = ">= 3.1"
  spec.requirements = ["Rust 1.88 or later, and libclang, to build the extension",
                       "pip, to fetch the TensorFlow and LiteRT libraries"]

  spec.files = Dir.glob(%w[README.md LICENSE.txt docs/*.md exe/* lib/**/*.{rb,tflite} sig/**/*.{rbs,yaml}
                           ext/tensorflow/{Cargo.lock,extconf.rb}
                           ext/tensorflow/{,core/}{Cargo.toml,src/**/*.rs}], base: __dir__)
  spec.bindir = "exe"
  spec.executables = ["tensorflow-ruby"]
  spec.extensions = ["ext/tensorflow/extconf.rb"]
  spec.extra_rdoc_files = ["README.md"]
  spec.rdoc_options = ["--main", "README.md", "--markup", "markdown"]
end
