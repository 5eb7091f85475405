# frozen_string_literal: true

module TensorFlow
  module Keras
    class FeatureSpace < Layer
      # The kinds of feature and their options. A feature is a Hash with Symbol keys.
      module Kinds
        BINNED = {num_bins: nil, output_mode: "one_hot"}.freeze
        LISTED = {max_tokens: nil, num_oov_indices: 1, output_mode: "one_hot"}.freeze
        DEFAULTS = {
          "float" => {}, "float_normalized" => {}, "float_rescaled" => {scale: 1.0, offset: 0.0},
          "float_discretized" => {**BINNED, bin_boundaries: nil},
          "integer_categorical" => LISTED, "string_categorical" => LISTED,
          "integer_hashed" => BINNED, "string_hashed" => BINNED,
          "text" => {max_tokens: 10_000, ngrams: nil, output_mode: "multi_hot"}
        }.freeze

        class << self
          def kind?(value) = value.is_a?(Hash) || DEFAULTS.key?(value.to_s)

          # With all its options. `given` is the name of a kind, or a Hash with `kind:`.
          def feature(name, given, settings)
            options = given.is_a?(Hash) ? given.transform_keys(&:to_sym) : {kind: given}
            kind = options.delete(:kind).to_s
            defaults = DEFAULTS.fetch(kind) do
              Backend.invalid!("#{name} must be one of #{DEFAULTS.keys.join(", ")}, " \
                               "got #{Backend.brief(given)}")
            end
            unknown, = options.keys - defaults.keys
            Backend.invalid!("#{name}: #{kind} has no option #{unknown}:") if unknown

            all = with_bins(kind, defaults.merge(options), settings)
            {kind:, **all.to_h { |key, value| [key, checked(name, kind, key, value)] }}.freeze
          end

          # With all its options. `given` is an Array of names, or a Hash with `feature_names:`.
          def cross(given, features, crossing_dim)
            options = given.is_a?(Hash) ? given.transform_keys(&:to_sym) : {feature_names: given}
            names = Array(options[:feature_names]).map(&:to_s)
            unless names.size > 1 && names.all? { |name| crossable?(features[name]) }
              Backend.invalid!("a cross takes two or more features that are categorical, hashed " \
                               "or discretized, got #{names}")
            end

            rest = {crossing_dim:, output_mode: "one_hot", **options.except(:feature_names)}
            rest = rest.to_h { |key, value| [key, checked(names.join("_X_"), nil, key, value)] }
            {feature_names: names, **rest}.freeze
          end

          # An integer comes as a double, which can be NaN.
          def dtype(feature)
            return :float if feature[:kind].start_with?("float")

            feature[:kind].start_with?("integer") ? :double : :string
          end

          private

          def crossable?(feature) = feature&.key?(:output_mode) && feature[:kind] != "text"

          def with_bins(kind, options, settings)
            return options unless options.key?(:num_bins)

            usual = settings[kind == "float_discretized" ? :num_discretization_bins : :hashing_dim]
            given = options[:bin_boundaries]
            count = given.is_a?(Array) ? given.size + 1 : options[:num_bins]
            options.merge(num_bins: count || usual)
          end

          def checked(name, kind, key, value)
            checks = Checks.new(FeatureSpace, "#{key} of #{name}")
            case key
            when :scale, :offset then checks.number(value, -Float::MAX..Float::MAX).to_f
            when :max_tokens, :ngrams then value && checks.count(value)
            when :num_bins, :num_oov_indices, :crossing_dim then checks.count(value)
            when :bin_boundaries then value && boundaries(value, checks)
            when :output_mode
              checks.choice(value, kind == "text" ? %w[multi_hot count tf_idf] : %w[one_hot int])
            else Backend.invalid!("#{name} has no option #{key}:")
            end
          end

          def boundaries(value, checks)
            rising = value.is_a?(Array) && value.all?(Numeric) && value.sort == value
            rising ? value.map(&:to_f) : checks.refuse(value, "an Array of rising numbers")
          end
        end
      end
      private_constant :Kinds
    end
  end
end
