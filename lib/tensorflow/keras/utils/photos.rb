# frozen_string_literal: true

require_relative "../../formats/photo"

module TensorFlow
  module Keras
    # Photos.
    module Utils
      # Pillow's ways to resize, by the names that the ScaleAndTranslate op has for them.
      PILLOW_KERNELS = {"bilinear" => "triangle", "bicubic" => "keyscubic",
                        "lanczos" => "lanczos3", "box" => "box"}.freeze
      private_constant :PILLOW_KERNELS

      class << self
        # The pixels of a JPEG, PNG, WebP, GIF or BMP, as uint8 `[height, width, channels]`, upright
        # by its EXIF orientation.
        #
        # - `path` is a String or a Pathname that names a file, or an IO such as an upload.
        # - `bytes:` stands in its place, and is a String of contents or an IO. It never names a
        #   file, so use it for whatever a request may hold.
        # - `color_mode:` is `:rgb`, `:rgba` or `:grayscale`.
        # - `target_size:` is `[height, width]`. `keep_aspect_ratio:` first cuts off the edges.
        # - `interpolation:` is `:nearest`, `:bilinear`, `:bicubic`, `:lanczos` or `:box`.
        # - An image of more than `max_pixels:` raises before it is decoded.
        #
        # @example
        #   png = Tf::IO.encode_png(Tf.constant([[[7], [9]]], dtype: :uint8)).value
        #   Tf::Keras::Utils.load_img(bytes: png) # => [[[7, 7, 7], [9, 9, 9]]]
        def load_img(path = nil, bytes: nil, color_mode: "rgb", target_size: nil,
                     interpolation: "nearest", keep_aspect_ratio: false,
                     max_pixels: Formats::Photo::MAX_PIXELS)
          methods = ["nearest", *PILLOW_KERNELS.keys]
          method = Arguments.choice(interpolation, "interpolation", methods)
          pixels = Formats::Photo.load(photo_source(path, bytes),
                                       channels: Arguments.channels(color_mode),
                                       max_pixels: Arguments.count(max_pixels, "max_pixels"))
          return pixels unless target_size

          size = Arguments.image_size(target_size, "target_size")
          pixels = Formats::Photo.crop_to_proportions(pixels, size) if keep_aspect_ratio
          resize_as_pillow(pixels, size, method)
        end

        # An image as floats from 0 to 255, or as another `dtype:`. One of rank 2 gets a channel.
        #
        # @example
        #   Tf::Keras::Utils.img_to_array([[7, 9]]) # => [[[7.0], [9.0]]]
        def img_to_array(img, data_format: nil, dtype: nil)
          Arguments.channels_last(data_format)
          pixels = Tf.cast(img, dtype || :float)
          return pixels if pixels.num_dims == 3
          return Tf.expand_dims(pixels, -1) if pixels.num_dims == 2

          Backend.invalid!("an image has rank 2 or 3, got shape #{pixels.shape}")
        end

        # Batches of `[photos, labels]` from a folder that has a folder for each class. The photos
        # are floats from 0 to 255, and each is `Image.resize(load_img(path), image_size)`.
        #
        # It checks the header of every file now, and each pass decodes them in parallel. It gives a
        # {DirectoryDataset}, or two for `subset: :both`. The manual's page on photos has the
        # options.
        #
        # @example
        #   png = Tf::IO.encode_png(Tf.zeros([4, 6, 3], dtype: :uint8))
        #   %w[cat dog].each { |name| Tf::IO.write_file("pets/#{name}/1.png", png) }
        #   pets = Tf::Keras::Utils.image_dataset_from_directory("pets", verbose: false)
        #   pets.class_names # => ["cat", "dog"]
        #   pets.first.map(&:shape) # => [[2, 256, 256, 3], [2]]
        def image_dataset_from_directory(directory, labels: "inferred", label_mode: "int",
                                         class_names: nil, color_mode: "rgb", batch_size: 32,
                                         image_size: [256, 256], shuffle: true, seed: nil,
                                         validation_split: nil, subset: nil,
                                         interpolation: "bilinear", follow_links: false,
                                         crop_to_aspect_ratio: false, pad_to_aspect_ratio: false,
                                         data_format: nil, verbose: true,
                                         max_pixels: Formats::Photo::MAX_PIXELS)
          Arguments.channels_last(data_format)
          size = Arguments.image_size(image_size, "image_size")
          resize = resizer(size, interpolation, crop_to_aspect_ratio, pad_to_aspect_ratio)
          limit = Arguments.count(max_pixels, "max_pixels")
          reader = PhotoFiles.new(size, Arguments.channels(color_mode), limit, &resize)
          folder = Folder.new(directory, PhotoFiles::EXTENSIONS, follow_links)
          files = LabelledFiles.new(folder, labels:, label_mode:, class_names:, verbose:)
          files.datasets(reader, batch_size:, shuffle:, seed:, validation_split:, subset:)
        end

        private

        def photo_source(path, bytes)
          Backend.invalid!("load_img takes either a path or bytes:") if path.nil? == bytes.nil?
          source = Formats::Photo::Source
          path.nil? ? source.bytes_or_io(bytes) : source.path_or_io(path)
        end

        def resize_as_pillow(pixels, size, method)
          return Image.resize(pixels, size, method:) if method == "nearest"

          resized = RawOps.scale_and_translate(
            images: Tf.expand_dims(pixels, 0), size:, translation: [0.0, 0.0],
            scale: size.zip(pixels.shape).map { |wanted, own| wanted.fdiv(own) },
            kernel_type: PILLOW_KERNELS[method]
          )
          Tf.saturate_cast(resized[0] + 0.5, :uint8)
        end

        def resizer(size, method, crop, pad)
          if crop && pad
            Backend.invalid!("pass crop_to_aspect_ratio or pad_to_aspect_ratio, not both")
          end
          lambda do |pixels|
            next Image.resize_with_pad(pixels, *size, method:) if pad

            pixels = Formats::Photo.crop_to_proportions(pixels, size) if crop
            Image.resize(pixels, size, method:)
          end
        end
      end
    end
  end
end
