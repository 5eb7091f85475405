# frozen_string_literal: true

# Ops that loaded models use and no public function does. Each name has the inputs, and a lambda that takes them.
module LoadedOps
  Ops = Tf::RawOps

  class << self
    def calls = {**plain, **batch_norms, **bags, **lists, **quantizers, block_lstm:}

    private

    def wave(*shape, dtype: :double)
      @waves = (@waves || 0) + 1
      Tf.cast(Tf.reshape(Tf.sin((Tf.range(shape.reduce(1.0, :*)) * 1.7) + @waves), shape), dtype)
    end

    def plain
      {
        select: [[wave(2, 3), wave(2, 3)], ->(x, y) { Ops.select([true, false], x, y) }],
        clip_by_value: [[wave(9), Tf.constant(-0.5, dtype: :double), Tf.constant(0.5, dtype: :double)],
                        Ops.method(:clip_by_value)],
        check_numerics_v2: [[wave(2)], ->(x) { Ops.check_numerics_v2(x, message: "x") }],
        placeholder_with_default: [[wave(2)], ->(x) { Ops.placeholder_with_default(x, shape: [2]) }],
        batch_mat_mul: [[wave(2, 3, 2), wave(2, 3, 4)], ->(x, y) { Ops.batch_mat_mul(x, y, adj_x: true) }],
        batch_mat_mul_v3: [[wave(2, 3, 2), wave(2, 4)], ->(x, y) { Ops.batch_mat_mul_v3(x, y, Tout: :double) }],
        gather: [[wave(3, 2)], ->(x) { Ops.gather(x, [2, 0, 2]) }],
        parallel_stitch: [[wave(2), wave(1)], ->(x, y) { Ops.parallel_dynamic_stitch([[2, 0], [1]], [x, y]) }],
        slice_update: [[wave(4, 2), wave(2, 2)], ->(x, y) { Ops.tensor_strided_slice_update(x, [1], [3], [1], y) }]
      }
    end

    def batch_norms
      cases = [[:fused_batch_norm, "NHWC", false], [:fused_batch_norm_v2, "NHWC", true],
               [:fused_batch_norm_v3, "NHWC", true], [:fused_batch_norm_v3, "NCHW", true],
               [:fused_batch_norm_v3, "NDHWC", false]]
      cases.to_h do |name, data_format, is_training|
        x = wave(*data_format.chars.map { |axis| axis == "C" ? 3 : 2 }, dtype: :float)
        point = [x] + Array.new(4) { wave(3, dtype: :float) + 2 }
        call = ->(*inputs) { Ops.public_send(name, *inputs, data_format:, is_training:).first }
        [:"#{name}_#{data_format}", [point, call]]
      end
    end

    def bags
      %w[sum mean sqrt_n].product([[], [4]]).to_h do |kind, count|
        name = :"sparse_segment_#{kind}#{"_with_num_segments" if count.any?}"
        [name, [[wave(3, 2)], ->(x) { Ops.public_send(name, x, [2, 0, 2, 1], [0, 0, 0, 2], *count) }]]
      end
    end

    def as_list(x) = Ops.tensor_list_from_tensor(x, -1)
    def stacked(list) = Ops.tensor_list_stack(list, -1, element_dtype: :double)
    def item(list, index) = Ops.tensor_list_get_item(list, index, -1, element_dtype: :double)

    def lists
      growing = {resize_if_index_out_of_bounds: true}
      no_lengths = Tf.zeros([0], dtype: :int64)
      {
        list_reads: ->(x, _) { as_list(x).then { |list| item(list, 0) * item(list, 2) * item(list, 0) } },
        list_growth: ->(x, y) { stacked(Ops.tensor_list_set_item(as_list(x), 3, y[0], **growing)) },
        list_resize: ->(x, _) { stacked(Ops.tensor_list_resize(as_list(x), 2)) },
        list_gather: ->(x, _) { Ops.tensor_list_gather(as_list(x), [2, 0, 2], -1, element_dtype: :double) },
        list_scatter: ->(x, _) { stacked(Ops.tensor_list_scatter(x, [2, 0, 1], -1)) },
        list_scatter_v2: ->(x, _) { stacked(Ops.tensor_list_scatter_v2(x, [2, 0, 1], -1, 4)) },
        list_scatter_into: ->(x, y) { stacked(Ops.tensor_list_scatter_into_existing_list(as_list(x), y, [3, 1])) },
        list_split_and_concat: lambda do |x, y|
          list = Ops.tensor_list_push_back(Ops.tensor_list_split(x, -1, [1, 2]), y)
          Ops.tensor_list_concat_v2(list, -1, no_lengths, element_dtype: :double).first
        end
      }.transform_values { |call| [[wave(3, 2), wave(2, 2)], call] }
    end

    # With so many bits, rounding is far finer than the step of a finite difference.
    def quantizers
      limit = 0.05
      limits = [[-limit] * 2, [limit] * 2]
      fine = {num_bits: 16}
      {
        fake_quant_args: ->(x) { Ops.fake_quant_with_min_max_args(x, min: -limit, max: limit, **fine) },
        fake_quant_vars: ->(x) { Ops.fake_quant_with_min_max_vars(x, -limit, limit, **fine) },
        fake_quant_channels: ->(x) { Ops.fake_quant_with_min_max_vars_per_channel(x, *limits, **fine) },
        quantize_v2: ->(x) { Ops.quantize_and_dequantize_v2(x, -1.0, 1.0, num_bits: 24, range_given: true) },
        quantize_v3: ->(x) { Ops.quantize_and_dequantize_v3(x, -1.0, 1.0, 24) },
        quantize_v4: ->(x) { Ops.quantize_and_dequantize_v4(x, -limit, limit, range_given: true, **fine) }
      }.transform_values { |call| [[Tf.constant([[0.01, -0.03], [0.2, 0.02]])], call] }
    end

    def block_lstm
      point = [[3, 1, 2], [1, 2], [1, 2], [4, 8], [2], [2], [2], [8]].map { |shape| wave(*shape, dtype: :float) }
      [point, ->(*inputs) { Ops.block_lstmv2(3, *inputs).values_at(1, 6) }]
    end
  end
end
