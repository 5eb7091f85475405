# frozen_string_literal: true

require_relative "../finite"
require_relative "adapting"
require_relative "categories"
require_relative "quantiles"

module TensorFlow
  module Keras
    module Layers
      # Puts each number in a bin. The boundaries are given, or `adapt` finds them for `num_bins`
      # bins of about one size. A boundary belongs to the bin above it.
      #
      # @example
      #   Tf::Keras::Layers::Discretization.new([0, 10]).call([-3, 0, 25]) # => [0, 1, 2]
      class Discretization < Layer
        BOUNDARIES = lambda do |given, checks|
          next if given.nil?

          values = given.is_a?(Tensor) ? given.value : given
          checks.refuse(given, "an Array of numbers") unless values.is_a?(Array)
          values = values.map { |value| checks.number(value).to_f }
          values == values.sort ? values.freeze : checks.refuse(given, "in rising order")
        end
        private_constant :BOUNDARIES

        Declaration.write(self) do
          settings bin_boundaries: BOUNDARIES,
                   num_bins: ->(count, checks) { count && checks.count(count) },
                   epsilon: :positive_share,
                   output_mode: Categories.modes("int", "one_hot", "multi_hot", "count")
          keyword_settings dtype: Categories::DTYPES
          fixed sparse: false
        end

        # Makes one from what `get_config` gave, here or in Python.
        def self.from_config(config)
          adapted = config["num_bins"] && config["bin_boundaries"]
          return super unless adapted

          boundaries = Checks.new(self, :bin_boundaries).apply(BOUNDARIES, adapted)
          super(config.except("bin_boundaries")).tap { State.of(_1).extras[:learned] = boundaries }
        end

        def initialize(bin_boundaries: nil, num_bins: nil, epsilon: 0.01, output_mode: "int",
                       dtype: nil, **options)
          dtype = Categories.dtype_name(dtype, nil)
          super
          return unless bin_boundaries.nil? == num_bins.nil?

          Backend.invalid!("Discretization needs either bin_boundaries: or num_bins:")
        end

        # The boundaries that it was given or has learned, or nil before `adapt`.
        def bin_boundaries = State.of(self).extras[:learned] || State.of(self)[:bin_boundaries]

        # How many bins `adapt` makes, or nil.
        def num_bins = State.of(self)[:num_bins]

        # The share of the samples by which a boundary from `adapt` may be off.
        def epsilon = State.of(self)[:epsilon]

        # "int" for the bins' numbers, as int32. The other modes are those of CategoryEncoding.
        def output_mode = State.of(self)[:output_mode]

        # Keras's name for the dtype of its output in any mode but "int".
        def dtype = State.of(self)[:dtype]

        # Learns the boundaries from values, or from at most `steps:` batches of a dataset. Returns
        # the layer.
        def adapt(data, steps: nil)
          Backend.invalid!("#{name} was given its bin_boundaries") unless num_bins

          quantiles = Quantiles.new(epsilon)
          Adapting.each_batch(data, steps) do |batch|
            x = Backend.floats(Categories.numbers(batch))
            Finite.check(x, "the data for adapt")
            quantiles.add(Tf.reshape(x, [-1]).value)
          end
          State.of(self).extras[:learned] = quantiles.boundaries(num_bins).freeze
          self
        end

        # Gives the bin of each number.
        def call(inputs)
          x = Categories.numbers(inputs)
          x = Backend.cast_to(x, :int64) unless Backend.float?(x)
          boundaries = bin_boundaries
          bins = boundaries && Backend.op(:Bucketize, x, boundaries:)
          bins ||= Adapting.unready(x, "#{name} has no boundaries yet; call adapt")
          width = boundaries ? boundaries.size + 1 : num_bins
          Categories.encode(bins, output_mode, width, output_mode == "int" ? :int32 : dtype)
        end

        # Its settings and its boundaries. Python's layer takes no `trainable`.
        def get_config = super.except("trainable").merge("bin_boundaries" => bin_boundaries)
      end
    end
  end
end
