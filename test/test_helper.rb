# frozen_string_literal: true

require "minitest/autorun"
require "tensorflow"
require "tmpdir"
require_relative "support/assertions"
require_relative "support/child_process"

ROOT = File.expand_path("..", __dir__)

module Minitest
  class Test
    include TensorAssertions
    include ChildProcess
  end
end
