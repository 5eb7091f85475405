# frozen_string_literal: true

module TensorFlow
  module Pretrained
    module Photos
      # What preprocessor_config.json says of a photo: its size, and the scale of its values.
      class Processor
        FILE = "preprocessor_config.json"
        # By Pillow's numbers.
        FILTERS = {2 => :bilinear, 3 => :bicubic}.freeze
        KINDS = /\A(ConvNext|ViT)(FeatureExtractor|ImageProcessor(Fast|Pil)?)\z/
        KIND_OF_MODEL = {"resnet" => "ConvNext", "vit" => "ViT"}.freeze
        DEFAULTS = {"do_rescale" => true, "rescale_factor" => 1 / 255.0, "do_normalize" => true,
                    "image_mean" => 0.5, "image_std" => 0.5}.freeze
        DEFAULTS_OF_KIND = {"ConvNext" => {"size" => 384, "resample" => 3, "crop_pct" => 0.875},
                            "ViT" => {"size" => 224, "resample" => 2}}.freeze
        # Settings that work at one value only.
        FIXED = {"do_resize" => true, "do_center_crop" => false, "do_pad" => false}.freeze
        # They change nothing in the pixels here.
        IDLE = %w[image_processor_type feature_extractor_type processor_class do_convert_rgb
                  data_format crop_size pad_size].freeze
        # From this size on, ConvNext's processor squeezes a photo instead of cropping it.
        SQUEEZED_FROM = 384
        SIDES = 1..4096

        # `[height, width]`.
        attr_reader :size

        # The model's input is `pixels * scale + offset`, with a number for each channel.
        attr_reader :scale, :offset

        def initialize(checkpoint)
          @path = checkpoint.path(FILE)
          given = checkpoint.json(FILE)
          raise NotFoundError, "#{checkpoint.folder} has no #{FILE}" unless given

          @settings = given.compact
          @kind = kind(checkpoint.config["model_type"])
          refuse_others
          @settings = DEFAULTS.merge(DEFAULTS_OF_KIND[@kind], @settings)
          @filter = FILTERS[@settings["resample"]] or refuse("resample")
          @size = read_size
          @shortest_side = read_shortest_side
          read_scale
        end

        # uint8 pixels of `size`.
        def call(pixels)
          original = pixels.shape.first(2)
          axes = original.zip(resized(original), @size).map do |before, after, kept|
            margin = (after - kept) / 2
            Axis.new(@filter, before, after, margin...(margin + kept))
          end
          Resize.call(pixels, *axes)
        end

        private

        def resized(original)
          return @size unless @shortest_side

          original.map { |side| side * @shortest_side / original.min }
        end

        def kind(model_type)
          key = %w[image_processor_type feature_extractor_type].find { @settings.key?(_1) }
          key ? @settings[key].to_s[KINDS, 1] || refuse(key) : KIND_OF_MODEL.fetch(model_type)
        end

        def refuse_others
          fixed = FIXED.merge("default_to_square" => @kind == "ViT")
          known = IDLE + DEFAULTS.keys + DEFAULTS_OF_KIND[@kind].keys
          @settings.except(*known).each { |key, value| refuse(key) unless fixed[key] == value }
        end

        def read_size
          size = @settings["size"]
          keys = @kind == "ViT" ? %w[height width] : %w[shortest_edge shortest_edge]
          return [size, size] if size.is_a?(Integer) && SIDES.cover?(size)

          refuse("size") unless size.is_a?(Hash) && (size.compact.keys - keys).empty?
          size.values_at(*keys).each { refuse("size") unless _1.is_a?(Integer) && SIDES.cover?(_1) }
        end

        # What the shorter side is brought to before the crop, or nil without one.
        def read_shortest_side
          return unless @kind == "ConvNext" && @size.first < SQUEEZED_FROM

          share = @settings["crop_pct"]
          refuse("crop_pct") unless share.is_a?(Numeric) && share.between?(0.01, 1)
          @size.first.fdiv(share).to_i
        end

        def read_scale
          factor = @settings["do_rescale"] ? channels("rescale_factor") : [1.0] * 3
          normalize = @settings["do_normalize"]
          mean = normalize ? channels("image_mean") : [0.0] * 3
          deviation = normalize ? channels("image_std") : [1.0] * 3
          refuse("image_std") if deviation.any?(&:zero?)
          @scale = factor.zip(deviation).map { |own, spread| own.fdiv(spread) }
          @offset = mean.zip(deviation).map { |own, spread| -own.fdiv(spread) }
        end

        def channels(key)
          case @settings[key]
          in Numeric => all then [all] * 3
          in [Numeric, Numeric, Numeric] => each then each
          else refuse(key)
          end
        end

        def refuse(key)
          raise UnimplementedError,
                "#{@path}: #{key} = #{@settings[key].to_json} is not implemented"
        end
      end
    end
  end
end
