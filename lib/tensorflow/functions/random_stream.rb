# frozen_string_literal: true

module TensorFlow
  module Functions
    # The seeds behind every random draw.
    #
    # TensorFlow's own generators repeat in each forked child, and cost a cached kernel for each
    # seed. So draws use the stateless ops, and the state is a variable that traced functions share.
    module RandomStream
      extend Dispatch::Support

      PHILOX = 1
      # The state is three words, at these places.
      COUNTER = 0
      PLAIN_KEY = 1
      OWN_SEED_KEY = 2

      @lock = Concurrency::Lock.new
      @seed = nil
      @forks_before_seed = 0

      class << self
        def seed=(seed)
          @seed = seed
          @forks_before_seed = Concurrency::ForkGate.birth_order.size
          restart
        end

        # The key, the counter and the algorithm that a stateless op takes, new for each draw.
        # `own_seed` is the draw's `seed:`.
        def next_draw(own_seed)
          words = op(:RngReadAndSkip, state, PHILOX, 1)
          words = mix_in(words, known_integer(own_seed, "seed")) unless own_seed.nil?
          words = op(:Bitcast, words, type: :uint64)
          key = op(:Slice, words, [own_seed.nil? ? PLAIN_KEY : OWN_SEED_KEY], [1])
          draws_so_far = op(:Slice, words, [COUNTER], [1])
          # That count is the counter's high word, so that no two draws overlap.
          counter = op(:Pad, draws_so_far, [[1, 0]])
          [key, counter, PHILOX]
        end

        private

        def mix_in(words, own_seed) = op(:BitwiseXor, words, [0, 0, spread(own_seed)])

        def state
          @state || @lock.synchronize do
            @state ||= Variable.new(initial_state, dtype: :int64, name: "random_state")
          end
        end

        def restart
          Dispatch::Scope.eagerly { @state.assign(initial_state) } if @state
        end

        def initial_state
          plain_key = key_for_this_process(@seed || ::Random.new_seed)
          own_seed_key = key_for_this_process(@seed || 0)
          [0, plain_key, own_seed_key]
        end

        # Each child that was forked after the seed was set draws other numbers than its siblings.
        def key_for_this_process(seed)
          child_numbers = Concurrency::ForkGate.birth_order.drop(@forks_before_seed)
          child_numbers.reduce(spread(seed)) { |key, child_number| spread(key + child_number) }
        end

        # Any Integer, spread over 63 bits.
        def spread(seed)
          # Ruby's generator would take -1 and 1 for the same seed.
          natural = seed.negative? ? (-2 * seed) - 1 : 2 * seed
          ::Random.new(natural).rand(2**63)
        end
      end

      Dispatch::Runtime.on_start { restart }
    end
  end
end
