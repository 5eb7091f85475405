# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Kernels that trust an attr, a dtype or an input's values.
    module Guards
      # Their elements are objects, and not plain bytes.
      OBJECT_DTYPES = %i[string variant resource].freeze
      LARGEST_RATES = {half: 65_504, int32: 2**31, int64: 2**63, float: 3.4e38}.freeze
      UNCHECKED_FEATURE_SIZE = 2**14
      UNCHECKED_RESULT_SIZE = 2**24
      FEATURE_BYTES = {float: 4, int64: 8, string: 24}.freeze

      {
        /Conv/ => [:batch_dims, 0..],
        /CustomAggregator/ => [:num_bins, 0...(2**24)],
        /QuantizeAndDequantizeV3/ => [:axis, -1..],
        /(Learned|ThreadUnsafe)UnigramCandidateSampler/ => [:range_max, 1...(2**30)]
      }.each do |ops, (name, range)|
        guard(ops) do
          value = attr_of(name)
          invalid!("#{name} must be in #{range}, got #{value}") unless range.cover?(value)
        end
      end

      refuse(/KmeansPlusPlusInitialization/, "its sampling can loop for good")
      refuse(/RaggedTensorToVariantGradient/,
             "its kernel writes out of bounds unless all its inputs agree")

      guard(/I?RFFT(2D|3D|ND)?/) do |_, fft_length|
        demand(fft_length > 0, "fft_length must be positive")
      end

      guard(/ConjugateTranspose/, dtypes: OBJECT_DTYPES) { |x| invalid!("x cannot be #{x.dtype}") }

      guard(/Transpose/, dtypes: OBJECT_DTYPES) do |x|
        demand(rank(x) <= 8, "#{x.dtype} needs rank 8 or less")
      end

      guard(/StatefulRandomBinomial/) do
        invalid!("shape must be int32") unless attr_of(:S) == :int32
      end

      # The next two loop until a value is in range.
      guard(/AdjustHue/) do |_, delta|
        demand(op(:Abs, delta) < 1e6, "delta must be finite and below 1e6 in size")
      end

      guard(/(Stateless)?RandomPoisson(V2)?/) do |*, rate|
        largest = LARGEST_RATES.fetch(attr_of(:dtype), Float::MAX).to_f
        fits = op(:Abs, cast_to(rate, :double)) <= largest
        demand(fits, "the rate must be finite, and fit #{attr_of(:dtype)}")
      end

      # In a graph its shape function runs before the kernel's own check, and aborts.
      guard(/GatherV2/) do |params, indices|
        limit = [params.num_dims, indices.num_dims].compact.min || Shapes::MAX_RANK
        batch_dims = attr_of(:batch_dims)
        next if batch_dims <= limit

        shapes = "#{params.shape} and #{indices.shape}"
        invalid!("batch_dims #{batch_dims} does not suit shapes #{shapes}")
      end

      guard(/RaggedGather/) do |*splits, _, indices|
        wanted = rank_of(indices) + splits.size - 1
        next if attr_of(:OUTPUT_RAGGED_RANK) == wanted

        invalid!("OUTPUT_RAGGED_RANK must be #{wanted} for these inputs")
      end

      # The kernel allocates each result before it reads a record, and writes there even if that
      # failed. A value takes a byte at least, so a shorter record cannot be right.
      guard(/ParseExample(V2)?|ParseSingleExample/) do |serialized, *rest|
        shapes = attr_of(:dense_shapes)
        counts = shapes.zip(rest.last(shapes.size)).filter_map do |shape, default|
          shape.reduce(1, :*) if Shapes.known?(shape) && default&.shape&.include?(0)
        end
        next if counts.none? { |count| count > UNCHECKED_FEATURE_SIZE }

        lengths = cast_to(op(:StringLength, serialized), :double)
        demand(lengths >= counts.max.to_f, "a record is too short for #{counts.max} values")
      end

      # With a default, any record is long enough. So an op that does check its allocation asks for
      # as much memory first, and leaves it untouched.
      guard(/ParseExample(V2)?/) do |serialized, *rest|
        defaults = rest.last(attr_of(:dense_shapes).size).select { |x| Shapes.known?(x.shape) }
        values = defaults.sum(&:element_count)
        records = serialized.element_count if Shapes.known?(serialized.shape)
        next if records && records * values <= UNCHECKED_RESULT_SIZE
        next if records.nil? && values <= UNCHECKED_FEATURE_SIZE

        defaults.each do |default|
          sizes = [op(:Size, serialized), default.element_count, FEATURE_BYTES.fetch(default.dtype)]
          trial = Scope.current.perform(bind_op(:Empty, op(:Pack, sizes), dtype: :uint8))
          run_after(trial) if Scope.current.builder
        end
      end

      # A sparse tensor's shape may be far larger than memory. These two abort if the size of their
      # result overflows.
      guard(/SparseTensorDenseMatMul/) do |_, _, a_shape, b|
        rows = op(:Reshape, a_shape, [-1])[attr_of(:adjoint_a) ? 1..1 : 0..0]
        columns = op(:Shape, b, out_type: :int64)[attr_of(:adjoint_b) ? 0..0 : 1..1]
        size = cast_to(rows, :double) * cast_to(columns, :double)
        demand(size < 2.0**56, "the result is too large")
      end

      guard(/SerializeManySparse/) do |_, _, shape|
        demand(op(:Reshape, shape, [-1])[...1] < 2**56, "the sparse tensor has too many rows")
      end

      # So does this one, which gives `size` counts for each row. A usual size needs no check.
      guard(/DenseBincount/) do |values, size|
        next if values.num_dims == 1 || (0..UNCHECKED_RESULT_SIZE).cover?(known(size))

        rows = op(:Shape, values, out_type: :int64)[...1]
        demand(cast_to(rows, :double) * cast_to(size, :double) < 2.0**56, "the result is too large")
      end

      guard(/Xla(Variadic)?Reduce(V2)?/) do |x|
        axes = attr_of(:dimensions_to_reduce)
        next if axes.intersection([*0...rank_of(x)]) == axes

        invalid!("dimensions_to_reduce must be distinct axes, got #{axes}")
      end
    end
  end
end
