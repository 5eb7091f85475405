# frozen_string_literal: true

module TensorFlow
  module Keras
    # Random draws whose state is a variable, so that a checkpoint resumes them too.
    class SeedGenerator < Module
      include Dispatch::Support

      # How many values a uniform float32 can take.
      FRACTIONS = 2**23

      # A checkpoint names the variable after @state.
      def initialize(seed = nil)
        super()
        @state = Dispatch::Scope.eagerly do
          Variable.new([key_for(seed), 0, 0], dtype: :int64, name: "seed_generator_state",
                                              trainable: false)
        end
      end

      def uniform(shape) = floats(:StatelessRandomUniformV2, shape)
      def normal(shape) = floats(:StatelessRandomNormalV2, shape)
      def truncated_normal(shape) = floats(:StatelessTruncatedNormalV2, shape)
      def permutation(size) = op(:StatelessShuffle, Tf.range(size), *next_draw)

      def dropout(x, rate, shape = shape_of(x))
        scale = cast_to(kept(shape, rate), x.dtype) / (1.0 - rate)
        x * scale
      end

      # As `uniform(shape) >= rate`. XLA draws the same bits but makes other floats of them, and a
      # seeded run must not depend on whether it was compiled.
      def kept(shape, rate)
        bits = op(:StatelessRandomUniformFullIntV2, shape, *next_draw, dtype: :int32)
        single_precision_rate = [rate].pack("f").unpack1("f")
        op(:BitwiseAnd, bits, FRACTIONS - 1) >= (single_precision_rate * FRACTIONS).ceil
      end

      private

      def floats(op_type, shape) = op(op_type, shape, *next_draw, dtype: :float)

      def key_for(seed)
        return known_integer(seed, "seed") % (2**63) if seed

        Random.uniform([], maxval: 2**62, dtype: :int64)
      end

      # The key, the counter and the algorithm that a stateless op takes.
      def next_draw
        words = op(:Bitcast, @state.read_value, type: :uint64)
        Tf.assign_add_variable_op(@state, [0, 0, 1])
        [op(:Slice, words, [0], [1]), op(:Slice, words, [1], [2]), Functions::RandomStream::PHILOX]
      end
    end
    private_constant :SeedGenerator
  end
end
