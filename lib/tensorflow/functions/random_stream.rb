# frozen_string_literal: true

module TensorFlow
  module Functions
    # The seeds behind every random draw. TensorFlow's own generators repeat in each forked child and cost a cached
    # kernel for each seed, so draws use the stateless ops, and the state is a variable that traced functions share.
    module RandomStream
      extend Dispatch::Support

      PHILOX = 1

      @lock = Concurrency::Lock.new
      @seed = nil
      # How many forks lay behind this process when the seed was set.
      @depth = 0

      class << self
        def seed=(seed)
          @seed = seed
          @depth = Concurrency::ForkGate.lineage.size
          restart
        end

        # The key, the counter and the algorithm that a stateless op takes, new for each draw.
        def next_draw(own_seed)
          words = op(:RngReadAndSkip, state, PHILOX, 1)
          words = op(:BitwiseXor, words, [0, 0, key(known_integer(own_seed, "seed"))]) unless own_seed.nil?
          words = op(:Bitcast, words, type: :uint64)
          # The count of draws is the counter's high word, so that no two draws overlap.
          [op(:Slice, words, [own_seed.nil? ? 1 : 2], [1]), op(:Pad, op(:Slice, words, [0], [1]), [[1, 0]]), PHILOX]
        end

        private

        def state
          @state || @lock.synchronize { @state ||= Variable.new(initial_state, dtype: :int64, name: "random_state") }
        end

        def restart = @state && Dispatch::Scope.eagerly { @state.assign(initial_state) }

        # A counter, the key of plain draws, and the key of draws with their own `seed:`.
        def initial_state
          keys = [@seed || ::Random.new_seed, @seed || 0]
          [0, *keys.map { |seed| Concurrency::ForkGate.lineage.drop(@depth).reduce(key(seed)) { |mixed, child| key(mixed + child) } }]
        end

        # Any Integer, spread over 63 bits. Ruby's generator would take -1 and 1 for the same seed.
        def key(seed) = ::Random.new(seed.negative? ? (-2 * seed) - 1 : 2 * seed).rand(2**63)
      end

      Dispatch::Runtime.on_start { restart }
    end
  end
end
