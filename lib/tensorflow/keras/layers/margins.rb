# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # How much a layer adds or removes at the two ends of each spatial axis.
      module Margins
        class << self
          # The check of a setting for one axis: a `[before, after]` pair, or one count for both.
          def pair(value, checks)
            both = value.is_a?(Array) ? value : [value, value]
            checks.refuse(value, "one Integer or 2 for an axis") unless both.size == 2
            both.map { |count| checks.count_or_zero(count) }
          end

          # The check of a setting for several axes.
          def pairs(value, checks) = checks.per_axis(value).map { |own| pair(own, checks) }

          # A pair for each axis, from either kind of setting.
          def by_axis(setting) = setting.flatten.each_slice(2).to_a
        end
      end
      private_constant :Margins
    end
  end
end
