# frozen_string_literal: true

module TensorFlow
  # What keeps the gem right among threads, `trap` handlers, timeouts and forks.
  module Concurrency
  end
  private_constant :Concurrency
end
