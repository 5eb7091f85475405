# frozen_string_literal: true

require_relative "layers"

module Sweep
  # Keras::Ops, Keras::Utils and FeatureSpace.
  module KerasFunctions
    OPS = Tf::Keras::Ops
    UTILS = Tf::Keras::Utils
    SPACE = Tf::Keras::FeatureSpace
    # One downloads, and the other changes the process.
    SKIPPED = %i[get_file set_random_seed].freeze
    FEATURE_KINDS = %i[float float_normalized float_rescaled float_discretized integer_categorical string_categorical
                       integer_hashed string_hashed text].freeze

    class << self
      def all = ops + utils + feature_spaces

      def ops
        OPS.singleton_methods.sort.map do |name|
          Recipe.new("#{OPS}.#{name}", Layers::WAYS) { extend(KerasFunctions).op_call(name) }
        end
      end

      def utils
        (UTILS.singleton_methods - SKIPPED).sort.map do |name|
          ways = name.match?(/dataset/) ? %i[read] : %i[eagerly]
          Recipe.new("#{UTILS}.#{name}", ways) { extend(KerasFunctions).util_call(name) }
        end
      end

      def feature_spaces
        [*FEATURE_KINDS, :infer].map do |kind|
          Recipe.new("#{SPACE}.#{kind}", %i[eagerly]) { extend(KerasFunctions).space_call(kind) }
        end
      end

      def write_photos
        %w[a b].product([0, 1]) do |label, index|
          path = "photos/#{label}/#{index}"
          next if File.exist?("#{path}.txt")

          Tf::IO.write_file("#{path}.png", Tf::IO.encode_png(Tf.ones([2, 3 + index, 3], dtype: :uint8)))
          File.write("#{path}.txt", "a b" * index)
        end
        "photos"
      end
    end

    def op_call(name)
      x = usual(:x)
      return Call.new(OPS, name, usual(:subscripts), *some(1..3) { filled(sizes(pick([2, 3]))) }) if name == :einsum

      per_axis = x.shape.map { pick([1, 2]) }
      given = {xs: some { x }, variable: x, condition: filled(x.shape, :bool), indices: filled(shape, :int32),
               pad_width: pick([1, per_axis.map { [_1, 1] }]), mode: pick(%w[constant reflect symmetric]),
               repeats: pick([2, per_axis]), shift: pick([1, per_axis]), indices_or_sections: pick([2, [1, 2]]),
               key: pick([0, [0, 1], 0..1, [nil, -1]]), x: name == :stack ? some { x } : x}
      call(OPS, name, always: %i[x1 x2], **given)
    end

    def util_call(name)
      return Call.new(UTILS, name, photo_folder.and(:+, "/a/0.png"), **util_options(name)) if name == :load_img

      made = call(UTILS, name, **util_values)
      made = Call.new(UTILS, name, *made.arguments, sequence_length: 2, **made.keywords) if name.match?(/timeseries/)
      return made.and(:first) if name == :split_dataset

      name.match?(/directory/) ? Call.new(UTILS, name, photo_folder, **made.keywords, verbose: false) : made
    end

    def space_call(kind)
      value = {/float/ => 1.5, /integer/ => 2}.find { |pattern, _| pattern.match?(kind) }&.last || "a b"
      records = -> { some(1..4) { maybe_spoiled({a: chance(0.1) ? nil : value, b: pick(%w[x y]), c: 1}) } }
      return Call.new(SPACE, :infer, records.call).and(:adapt, records.call).and(:call, records.call) if kind == :infer

      features = {a: call(SPACE, kind, output_mode: kind == :text ? "count" : "one_hot"), b: :string_hashed,
                  c: :integer_categorical}
      crosses = [%w[b c], %w[a b]].first(pick([1, 2]))
      space = call(SPACE, :new, features:, crosses:, output_mode: pick(%w[concat dict]))
      space.and(:adapt, records.call).and(:call, records.call)
    end

    private

    def util_options(name) = call(UTILS, name, **util_values).keywords.except(:bytes)

    def util_values
      steps = filled([pick([0, 1, 6, 6]), 2])
      {actual: [0, 1, 2], predicted: [0, 2, 2], labels: pick([[0, 1, 2], [0, 1], "inferred"]),
       img: filled(sizes(3), :uint8), x: filled(sizes(2), :int64), sequences: some { some { 1 } },
       padding: pick(%w[pre post]), truncating: "post", dataset: steps, data: steps, targets: steps,
       left_size: pick([2, 0.5]), right_size: pick([2, 0.5]), label_mode: pick(%w[int categorical binary]),
       class_names: %w[a b], color_mode: pick(%w[rgb rgba grayscale]), image_size: [2, 3], target_size: [2, 3],
       validation_split: 0.5, subset: "training", max_pixels: 100}
    end

    # The runner has put the process in a folder of its own. The files are written when the call is made.
    def photo_folder = Call.new(KerasFunctions, :write_photos)
  end
end
