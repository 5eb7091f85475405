# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # Checks the arguments that several functions share.
      module Arguments
        extend Dispatch::Support

        CHANNELS = {"grayscale" => 1, "rgb" => 3, "rgba" => 4}.freeze

        class << self
          def choice(value, name, choices) = option(value, name, *choices)
          def channels(color_mode) = CHANNELS[choice(color_mode, "color_mode", CHANNELS.keys)]

          def count(value, name, min: 1)
            return value if value.is_a?(Integer) && value >= min

            invalid!("#{name} must be an Integer of at least #{min}, got #{brief(value)}")
          end

          # `[height, width]`. One Integer stands for both.
          def image_size(value, name)
            sizes = value.is_a?(Array) ? value : [value, value]
            invalid!("#{name} must be [height, width], got #{brief(value)}") unless sizes.size == 2
            sizes.map { |size| count(size, name) }
          end

          def channels_last(data_format)
            choice(data_format || "channels_last", "data_format", %w[channels_last])
          end

          # The numbers below `size`, in the order that NumPy's RandomState gives for that seed.
          # Without one, the order follows `set_random_seed`.
          def shuffled_places(size, seed)
            random = ::Random.new(seed ? count(seed, "seed", min: 0) : drawn_seed)
            places = [*0...size]
            (size - 1).downto(1) do |place|
              other = random.rand(place + 1)
              places[place], places[other] = places[other], places[place]
            end
            places
          end

          private

          def drawn_seed
            Dispatch::Scope.eagerly { Random.uniform([], maxval: 2**32, dtype: :int64).value }
          end
        end
      end
      private_constant :Arguments
    end
  end
end
