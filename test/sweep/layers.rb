# frozen_string_literal: true

require "pathname"
require_relative "recipe"

module Sweep
  # Every Keras layer, made with odd settings and called on odd inputs.
  module Layers
    KERAS = Tf::Keras::Layers
    SAVED_MODEL = File.expand_path("../fixtures/models/scaler", __dir__)
    WAYS = [*Ways::ALL, :in_a_model].freeze
    # The ranks that a layer takes if it does not declare its own.
    RANKS = {/Attention|Bidirectional|TimeDistributed/ => 3..3, /Cell|TFSM/ => 2..2, /Crop\z|Random|Resizing/ => 3..4,
             /Vectorization|Crossing|Lookup|Hashing|Encoding|Mel/ => 1..2}.freeze
    DTYPES = {/String|Text/ => %i[string], /Hash/ => %i[string int64],
              /Integer|Encoding|Embedding/ => %i[int64 int32]}.freeze
    MERGING = /\A(Add|Average|Concatenate|Dot|Maximum|Minimum|Multiply|Subtract|HashedCrossing|(Additive)?Attention)\z/

    def self.all
      classes = KERAS.constants.sort.map { KERAS.const_get(_1) }.uniq - [KERAS::Layer, KERAS::InputLayer]
      classes.map { |klass| Recipe.new(klass.name, WAYS) { extend(Layers).layer_call(klass) } }
    end

    def layer_call(klass)
      name = klass.name.split("::").last
      input = input_for(klass, name)
      layer = layer(klass, name)
      layer = layer.and(:adapt, maybe_spoiled(input).value) if learns?(layer)
      layer.and(:call, *arguments_for(name, input), training: chance(0.6))
    end

    private

    def learns?(layer)
      layer.receiver.method_defined?(:adapt) && !layer.keywords.keys.intersect?(%i[vocabulary bin_boundaries mean])
    end

    def layer(klass, name = klass.name.split("::").last)
      return Call.new(klass, :new) { |x| x * 2 } if name == "Lambda"

      call(klass, :new, **settings_for(name))
    end

    def settings_for(name)
      case name
      when /Bidirectional|Distributed|Spectral|Pipeline|\ARNN|Stacked/ then inner_layers(name)
      when /Cell/ then {units: 2}
      when "Discretization" then {always: [pick(%i[num_bins bin_boundaries])]}
      when "MelSpectrogram" then {always: %i[fft_length sequence_stride num_mel_bins], max_freq: 100.0}
      when /Padding|Cropping/ then %i[padding cropping].to_h { [_1, pick([1, 2, [1, 2], [[0, 1], [2, 1]]])] }
      when "StringLookup", "TextVectorization" then {vocabulary: %w[a b], mask_token: "", oov_token: "?"}
      when "IntegerLookup" then {vocabulary: [1, 2], mask_token: 0, oov_token: -1}
      when "RandomFlip" then {mode: pick(%w[horizontal vertical horizontal_and_vertical])}
      when "TFSMLayer" then {filepath: Pathname(SAVED_MODEL), call_endpoint: "scale", always: %i[call_endpoint]}
      when "EinsumDense" then {output_shape: pick([2, [2], [nil, 2], [nil, 2, 2]])}
      else {}
      end
    end

    def inner_layers(name)
      choices = name == "Bidirectional" ? %i[LSTM GRU SimpleRNN] : %i[Dense Conv1D Embedding]
      inner = -> { layer(KERAS.const_get(pick(choices))) }
      cell = -> { layer(KERAS.const_get(pick(%i[LSTMCell GRUCell SimpleRNNCell]))) }
      {layer: inner.call, backward_layer: inner.call, layers: some { inner.call }, cell: cell.call,
       cells: some(1..2) { cell.call }}
    end

    def input_for(klass, name)
      declared = Tf::Keras.const_get(:Declaration).of(klass).input_ranks
      ranks = RANKS.find { |pattern, _| pattern.match?(name) }&.last || declared || (1..4)
      dtypes = DTYPES.find { |pattern, _| pattern.match?(name) }&.last || %i[float]
      filled(sizes(pick([*ranks.begin..(ranks.end || (ranks.begin + 2))])), pick(dtypes))
    end

    def arguments_for(name, input)
      inputs = Array.new(3) { maybe_spoiled(input) }
      case name
      when MERGING then [inputs.first(pick([1, 2, 2, 2, 2, 3]))]
      when /Attention/ then inputs.first(pick([2, 3]))
      when /Cell/ then [inputs.first, some(1..2) { maybe_spoiled(filled([input.shape.first, 2])) }]
      else inputs.first(1)
      end
    end
  end
end
