# frozen_string_literal: true

module TensorFlow
  module Pretrained
    module Architectures
      # Reads an architecture's settings from config.json. A value that no model could have raises
      # DataLossError, and one that only the gem lacks raises UnimplementedError.
      class Config
        # What every architecture implements only at this value.
        FIXED = {"pruned_heads" => {}, "quantization_config" => nil, "auto_map" => nil}.freeze

        # `fixed` has the architecture's own such settings.
        def initialize(given, defaults, fixed)
          @settings = defaults.merge(given.compact)
          FIXED.merge(fixed).each { |key, only| choice(key, [only]) if key?(key) }
        end

        def [](key) = @settings[key]
        def key?(key) = @settings.key?(key)

        def choice(key, implemented)
          return self[key] if implemented.include?(self[key])

          raise UnimplementedError, "config.json: #{key} = #{self[key].inspect} is not implemented"
        end

        def count(key) = checked(key, "a positive integer") { count?(_1) }
        def rate(key) = checked(key, "from 0 to below 1") { (0...1).cover?(_1) }

        # A count of equal parts, such as heads.
        def divisor(key, whole)
          checked(key, "a divisor of #{whole}") { count?(_1) && (whole % _1).zero? }
        end

        def counts(key, size = nil)
          checked(key, "a list of #{size || "some"} positive integers") do |list|
            next false unless list.is_a?(Array) && list.any?

            list.all? { count?(_1) } && (size.nil? || list.size == size)
          end
        end

        # A height and a width. One number stands for both.
        def pair(key) = self[key].is_a?(Array) ? counts(key, 2) : [count(key)] * 2

        # The block tells whether the value is as `expected` says.
        def checked(key, expected)
          return self[key] if yield self[key]

          raise DataLossError, "#{key} of config.json must be #{expected}, got #{self[key].inspect}"
        end

        private

        def count?(value) = value.is_a?(Integer) && value.positive?
      end
    end
  end
end
