# frozen_string_literal: true

require_relative "near_misses"
require_relative "ways"

module Sweep
  # A target whose block makes a Call, to be run in one of the ways. In the block, `self` is a NearMisses.
  class Recipe
    # Too little for 2**31 elements, which would be merely slow.
    MEMORY_BYTES = 2 << 30

    attr_reader :name

    def initialize(name, ways = Ways::ALL, &block)
      @name = name
      @ways = ways
      @block = block
    end

    # The name goes into the seed, so that targets with the same parameters get different arguments.
    def call_for(seed)
      inputs = NearMisses.new((name.sum << 32) + seed)
      [Ways, :public_send, [inputs.pick(@ways), inputs.instance_exec(&@block)], {}]
    end
  end
end
