# frozen_string_literal: true

module Sweep
  # A value that is often right for a parameter, by its name. In the blocks, `self` is a NearMisses.
  module UsualValues
    CHOICES = {
      /activation\z/ => [:relu, :softmax, :tanh, :gelu, nil],
      /initializer\z/ => %i[zeros ones glorot_uniform he_normal orthogonal],
      /regularizer\z/ => %i[l1 l2],
      /constraint\z/ => %i[non_neg max_norm unit_norm],
      /\A(row_splits_dtype)\z/ => %i[int32 int64],
      /dtype\z/ => %i[float float int64 int32 double string bool half],
      /\Apadding\z/ => %w[same same valid causal],
      /\Aoutput_mode\z/ => %w[int one_hot multi_hot count tf_idf],
      /\Ainterpolation\z/ => %w[nearest nearest bilinear bilinear bilinear bicubic area],
      /\Afill_mode\z/ => %w[constant reflect wrap nearest],
      /\Adata_format\z/ => %w[channels_last channels_first],
      /\Amerge_mode\z/ => ["concat", "sum", "mul", "ave", nil],
      /\Ascore_mode\z/ => %w[dot concat],
      /\Aoov_method\z/ => %w[floormod farmhash],
      /\A(equation|subscripts)\z/ => %w[ab,bc->ac abc,cd->abd ...b,bc->...c abc,cde->abde aa,ab->b],
      /\Abias_axes\z/ => %w[c d de],
      /\Astandardize\z/ => ["lower", "strip_punctuation", nil],
      /\Asplit\z/ => ["whitespace", "character", nil],
      /\Awindow\z/ => %w[hann hamming],
      /\A(axis\d?|source|destination)\z/ => [-1, -1, 0, 1, 1, 2, -2],
      /axes\z/ => [1, -1, [1], [1, 2], [1, 0]],
      /\Adims\z/ => [[1], [2, 1], [2, 1], [3, 1, 2]],
      /shape\z/ => [[2], [4], [-1], [2, 2], [-1, 2], [nil, 2], [1, 1, 1], []],
      /\Avalue_range\z/ => [[0, 255], [0.0, 1.0]],
      /boundaries\z/ => [[1, 3], [2], [0.5, 1.5]],
      /\Aidf_weights\z/ => [[0.5, 1.0], [1.0, 2.0, 3.0]],
      /\Asalt\z/ => [1, [1, 2]],
      /\Arenorm_clipping\z/ => [{rmax: 2.0}],
      /\Amax_tokens|num_tokens|input_dim\z/ => [3, 5, 8],
      /\Agroups\z/ => [1, 1, 2],
      /\A(fft_length|sampling_rate)\z/ => [4, 8, 16],
      /factor\z/ => [0.2, 0.5, [0.1, 0.3], [-0.2, 0.2]],
      /\A(l[12]|rate|alpha|stddev|scale|offset|mean|variance|threshold|min_freq|lower|max_delta)\z/ => [0.1, 0.5],
      /(dropout|momentum|epsilon|slope|_power|top_db|mag_exp|fill_value)\z/ => [0.1, 0.5],
      /\A(max_value|max_freq|upper)\z/ => [1.0, 2.0],
      /\A(use_|return_|pad_to|crop_to|unit_|keep|go_|reset_|zero_|adjoint|drop_|no_|stop_|allow_|validate)/ =>
        [true, false],
      /\A(center|renorm|synchronized|stateful|invert|normalize|antialias|trainable|approximate|sparse|shuffle)\z/ =>
        [true, false],
      /\A(mask_zero|rms_scaling|power_to_db|replace_control_characters)\z/ => [true, false]
    }.freeze

    def self.for(name)
      return proc { filled(@usual_shape, pick(%i[float float float int32 bool])) } if name.match?(/\Ax[12]?\z/)

      _, choices = CHOICES.find { |pattern, _| pattern.match?(name) }
      proc { pick(choices || [1, 1, 2, 2, 3]) }
    end
  end
end
