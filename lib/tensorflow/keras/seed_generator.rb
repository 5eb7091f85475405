# frozen_string_literal: true

module TensorFlow
  module Keras
    # Random draws whose state is a variable of their owner, so that a checkpoint resumes them too.
    class SeedGenerator < Module
      include Dispatch::Support

      # How many values a uniform float32 can take.
      FRACTIONS = 2**23

      def initialize(seed = nil)
        super()
        @state = Dispatch::Scope.eagerly do
          key = seed ? known_integer(seed, "seed") % (2**63) : Random.uniform([], maxval: 2**62, dtype: :int64)
          Variable.new([key, 0, 0], dtype: :int64, name: "seed_generator_state", trainable: false)
        end
      end

      def uniform(shape) = op(:StatelessRandomUniformV2, shape, *next_draw, dtype: :float)
      def normal(shape) = op(:StatelessRandomNormalV2, shape, *next_draw, dtype: :float)
      def truncated_normal(shape) = op(:StatelessTruncatedNormalV2, shape, *next_draw, dtype: :float)
      def permutation(size) = op(:StatelessShuffle, Tf.range(size), *next_draw)

      def dropout(x, rate, shape = shape_of(x)) = x * (cast_to(kept(shape, rate), x.dtype) / (1.0 - rate))

      private

      # As `uniform(shape) >= rate`. XLA draws the same bits but makes other floats of them, and a seeded run must
      # not depend on whether it was compiled.
      def kept(shape, rate)
        bits = op(:StatelessRandomUniformFullIntV2, shape, *next_draw, dtype: :int32)
        single_precision_rate = [rate].pack("f").unpack1("f")
        op(:BitwiseAnd, bits, FRACTIONS - 1) >= (single_precision_rate * FRACTIONS).ceil
      end

      def next_draw
        words = op(:Bitcast, @state.read_value, type: :uint64)
        Tf.assign_add_variable_op(@state, [0, 0, 1])
        [op(:Slice, words, [0], [1]), op(:Slice, words, [1], [2]), Functions::RandomStream::PHILOX]
      end
    end
    private_constant :SeedGenerator
  end
end
