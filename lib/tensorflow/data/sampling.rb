# frozen_string_literal: true

module TensorFlow
  module Data
    # Makes the engine of `sample_from_datasets`.
    class Sampling
      include Dispatch::Support

      # TensorFlow goes on drawing datasets that have ended, so a rarer one would seem to hang.
      MIN_SHARE = 1e-6
      # TensorFlow's random numbers are below this.
      DRAW_LIMIT = 2**32
      DRAWS_AT_ONCE = 256
      DRAW = TensorSpec.new([], :int64)
      DRAW_ATTRS = {output_types: [:int64], output_shapes: [[]]}.freeze

      def initialize(datasets, weights, stop_on_empty)
        unless datasets.is_a?(Array) && datasets.any?
          invalid!("sample_from_datasets takes an Array of datasets, got #{brief(datasets)}")
        end

        engines = datasets.map { |dataset| Arguments.engine(dataset, "each of datasets must be") }
        pairs = engines.zip(shares(weights, engines.size)).reject { |_, share| share.zero? }
        @engines, @shares = pairs.transpose
        @stop_on_empty = stop_on_empty
      end

      # `seeds` is a lambda that gives those of a pass.
      def engine(seeds, rerandomize)
        return @engines.first if @engines.one?

        @engines.all?(Pipeline) ? pipeline(choices(seeds, rerandomize)) : stream(seeds)
      end

      private

      def shares(weights, count)
        weights = weights.nil? ? [1] * count : known(weights)
        unless weights.is_a?(Array) && weights.size == count && weights.all? { weight?(_1) }
          invalid!("weights must be an Array of #{count} finite numbers, none of them negative")
        end
        total = weights.sum(&:to_r)
        invalid!("at least one weight must be above 0") if total.zero?

        shares = weights.map { |weight| (weight.to_r / total).to_f }
        return shares if shares.all? { |share| share.zero? || share >= MIN_SHARE }

        invalid!("each weight must be 0, or at least a millionth of their sum")
      end

      def weight?(value) = value.is_a?(Numeric) && value.real? && value.finite? && value >= 0

      # An endless pipeline of the numbers of the datasets to read.
      def choices(seeds, rerandomize)
        draws = Pipeline.new(DRAW, max_size: -> { Float::INFINITY }) do
          op(:RandomDatasetV2, *seeds.call, op(:DummySeedGenerator),
             rerandomize_each_iteration: rerandomize, **DRAW_ATTRS)
        end
        total = 0
        ends = @shares[...-1].map { |share| ((total += share) * DRAW_LIMIT).round }
        choose = lambda do |numbers|
          Tf.searchsorted(tensor(ends, :int64), numbers, side: :right, out_type: :int64)
        end
        draws.batch(DRAWS_AT_ONCE, true).map(choose, nil).unbatch
      end

      def pipeline(choices)
        sampled = Pipeline.merge(@engines, max_size: -> { max_size }) do |datasets, attrs|
          op(:DirectedInterleaveDataset, choices.build, datasets,
             stop_on_empty_dataset: @stop_on_empty, **attrs)
        end
        # TensorFlow calls it endless if one part is. A filter makes its size unknown.
        ends_early? ? sampled.filter(->(_) { true }) : sampled
      end

      def ends_early? = @stop_on_empty && !@engines.all? { _1.size == Float::INFINITY }

      def max_size
        sizes = @engines.map(&:max_size)
        @stop_on_empty && sizes.min.finite? ? sizes.sum.clamp(..Arguments::MAX_INTEGER) : sizes.sum
      end

      def stream(seeds)
        Stream.merge(@engines) do |out|
          shares = @engines.map { |engine| Concurrency::Cursor.new(engine) }.zip(@shares).to_h
          draw_all(shares, ::Random.new(seeds.call.sum), out)
        ensure
          shares&.each_key(&:close)
        end
      end

      # `shares` has a share for each cursor that has not ended.
      def draw_all(shares, random, out)
        until shares.empty?
          point = random.rand * shares.values.sum
          cursor = shares.keys.find { |key| (point -= shares[key]).negative? } || shares.keys.last
          element = cursor.next
          next out << element if element

          shares.delete(cursor)
          break if @stop_on_empty
        end
      end
    end
    private_constant :Sampling
  end
end
