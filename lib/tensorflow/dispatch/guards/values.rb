# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Kernels that trust an attr, a dtype or an input's values.
    module Guards
      {
        /Conv/ => [:batch_dims, 0..],
        /CustomAggregator/ => [:num_bins, 0...(2**24)],
        /QuantizeAndDequantizeV3/ => [:axis, -1..],
        /(Learned|ThreadUnsafe)UnigramCandidateSampler/ => [:range_max, 1...(2**30)]
      }.each do |ops, (name, range)|
        guard(ops) { range.cover?(attr(name)) or invalid!("#{name} must be in #{range}, got #{attr(name)}") }
      end

      refuse(/KmeansPlusPlusInitialization/, "its sampling can loop for good")
      refuse(/RaggedTensorToVariantGradient/, "its kernel writes out of bounds unless all its inputs agree")

      guard(/I?RFFT(2D|3D|ND)?/) { |_, fft_length| demand(fft_length > 0, "fft_length must be positive") }

      boxed = %i[string variant resource]
      guard(/ConjugateTranspose/) { |x| invalid!("x cannot be #{x.dtype}") if boxed.include?(x.dtype) }
      guard(/Transpose/) { |x| demand(rank(x) <= 8, "#{x.dtype} needs rank 8 or less") if boxed.include?(x.dtype) }
      guard(/StatefulRandomBinomial/) { invalid!("shape must be int32") unless @call[:S] == :int32 }

      # These loop until a value is in range.
      guard(/AdjustHue/) { |_, delta| demand(op(:Abs, delta) < 1e6, "delta must be finite and below 1e6 in size") }

      guard(/(Stateless)?RandomPoisson(V2)?/) do |*, rate|
        most = {half: 65_504, int32: 2**31, int64: 2**63, float: 3.4e38}.fetch(@call[:dtype], Float::MAX).to_f
        demand(op(:Abs, cast_to(rate, :double)) <= most, "the rate must be finite, and fit #{attr(:dtype)}")
      end

      # Its shape function runs first in a graph.
      guard(/GatherV2/) do |params, indices|
        limit = [params.num_dims, indices.num_dims].compact.min || Shapes::MAX_RANK
        batch_dims = attr(:batch_dims)
        next if batch_dims <= limit

        invalid!("batch_dims #{batch_dims} does not suit shapes #{params.shape} and #{indices.shape}")
      end

      guard(/RaggedGather/) do |*splits, _, indices|
        wanted = rank_of(indices) + splits.size - 1
        invalid!("OUTPUT_RAGGED_RANK must be #{wanted} for these inputs") unless @call[:OUTPUT_RAGGED_RANK] == wanted
      end

      guard(/Xla(Variadic)?Reduce(V2)?/) do |x|
        axes = attr(:dimensions_to_reduce)
        invalid!("dimensions_to_reduce must be distinct axes, got #{axes}") unless axes & [*0...rank_of(x)] == axes
      end
    end
  end
end
