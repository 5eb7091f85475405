# frozen_string_literal: true

require "minitest/autorun"
require "tensorflow"
require "tmpdir"
require_relative "support/assertions"
require_relative "support/child_process"
require_relative "support/stubbing"
require_relative "runner/slow"

ROOT = File.expand_path("..", __dir__)
MODELS = File.join(ROOT, "test/fixtures/models")

# `optimize:` must not write into the user's own cache.
ENV["TENSORFLOW_CACHE"] = Dir.mktmpdir("tensorflow-test-cache").tap do |folder|
  owner = Process.pid
  Minitest.after_run { FileUtils.rm_rf(folder) if Process.pid == owner }
end

Tf.configure(threads: ChildProcess::THREADS)

module Minitest
  class Test
    extend TestRunner::Slow
    include TensorAssertions
    include ChildProcess
    include Stubbing

    def load_fixture(name, **options) = Tf.load_model(File.join(MODELS, name), **options)
  end
end
