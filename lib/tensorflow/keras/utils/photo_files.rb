# frozen_string_literal: true

require_relative "../../formats/photo"

module TensorFlow
  module Keras
    module Utils
      # Reads the photos of a dataset. Ruby checks each header once, and TensorFlow's threads decode
      # the files in each pass.
      class PhotoFiles
        include Dispatch::Support

        # The last ones cannot be read. They are listed so that they raise, and are not left out.
        EXTENSIONS = %w[.jpg .jpeg .jpe .jfif .png .webp .gif .bmp
                        .heic .heif .avif .tif .tiff].freeze
        CHANGED = "has changed since the dataset was made"

        # The block brings pixels to `size`.
        def initialize(size, channels, max_pixels, &resize)
          @shape = [*size, channels]
          @max_pixels = max_pixels
          @resize = resize
        end

        def columns(paths)
          checked = paths.map do |path|
            source = Formats::Photo::Source.file(path)
            bytes, plan = Formats::Photo::Header.read(source, @shape.last, @max_pixels)
            [plan, fingerprint(bytes).value]
          end
          plans, fingerprints = checked.transpose
          {path: tensor(paths, :string), plan: tensor(plans, :int32),
           fingerprint: tensor(fingerprints, :int64)}
        end

        def read(file)
          bytes = IO.read_file(file[:path])
          # Other bytes have not been checked, so the decoder must not see them.
          unchanged = fingerprint(bytes).eq(file[:fingerprint])
          pixels, decoded = try_decoding(Tf.where(unchanged, bytes, ""), file[:plan])
          cause = Tf.where(unchanged, Formats::Photo::DAMAGED, CHANGED)
          op(:Assert, decoded, [Strings.join([file[:path], cause], separator: " ")])
          Tf.ensure_shape(pixels, @shape)
        end

        private

        def fingerprint(bytes) = Strings.to_hash_bucket_fast(bytes, 2**62)

        # The pixels and true, or zeros and false. A decoder's own error would not name the file,
        # and a graph can catch an error only in a dataset, so this makes one of a single photo.
        def try_decoding(bytes, plan)
          result = {output_types: %i[float bool], output_shapes: [@shape, []]}
          file = op(:TensorDataset, [bytes, plan], output_shapes: [[], plan.shape])
          photo = op(:MapDataset, file, decoder.captured_inputs,
                     f: decoder, **result)
          failure = op(:TensorDataset, [Tf.zeros(@shape, dtype: :float), tensor(false)],
                       result.slice(:output_shapes))
          either = op(:ConcatenateDataset, op(:IgnoreErrorsDataset, photo, result), failure, result)
          op(:DatasetToSingleElement, op(:TakeDataset, either, 1, result), result)
        end

        def decoder
          @decoder ||= Dispatch::Scope.eagerly do
            function = Function.new do |bytes, plan|
              pixels = Formats::Photo.decode(bytes, plan, @shape.last)
              [cast_to(@resize.call(pixels), :float), tensor(true)]
            end
            plan = TensorSpec.new([Formats::Photo::Header::PLAN_SIZE], :int32)
            function.concrete_function(TensorSpec.new([], :string), plan)
          end
        end
      end
      private_constant :PhotoFiles
    end
  end
end
