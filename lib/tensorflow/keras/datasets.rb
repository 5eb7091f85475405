# frozen_string_literal: true

require "zlib"

module TensorFlow
  module Keras
    # Small public data sets. Each has `load_data(path: nil)`, which gives
    # `[[x_train, y_train], [x_test, y_test]]` as uint8 tensors. `path:` is a folder with the four
    # IDX files, gzipped or not; without it they are downloaded once.
    module Datasets
      # Four IDX files of 28 x 28 images and their labels.
      class Idx
        FILES = %w[
          train-images-idx3-ubyte train-labels-idx1-ubyte
          t10k-images-idx3-ubyte t10k-labels-idx1-ubyte
        ].freeze
        MAX_BYTES = 2**30

        # @api private
        def initialize(name, base_url, checksums)
          @name = name
          @base_url = base_url
          @checksums = checksums
        end

        # [[x_train, y_train], [x_test, y_test]] as uint8 tensors. `path:` is a folder with the four
        # files, gzipped or not; without it they are downloaded once.
        def load_data(path: nil)
          tensors = FILES.zip(@checksums).map do |file, checksum|
            read(path ? find(path, file) : fetch(file, checksum))
          end
          pairs = tensors.each_slice(2).to_a
          return pairs if pairs.all? { |images, labels| belong_together?(images, labels) }

          shapes = tensors.map(&:shape)
          raise DataLossError, "the images and the labels do not belong together: shapes #{shapes}"
        end

        # The data set's name.
        def inspect = "#<#{Datasets} #{@name}>"

        private

        def belong_together?(images, labels)
          images.num_dims == 3 && labels.shape == images.shape.first(1)
        end

        def fetch(file, file_hash)
          origin = "#{@base_url}#{file}.gz"
          Utils.get_file(origin:, file_hash:, cache_subdir: "datasets/#{@name}")
        end

        # Some unpackers turn the last hyphen but one into a dot.
        def find(folder, file)
          names = [file, "#{file}.gz", file.sub("-idx", ".idx")]
          paths = names.map { |name| File.expand_path(name, folder) }
          found = paths.find { |path| File.file?(path) }
          found || raise(NotFoundError, "#{folder} has no #{file} or #{file}.gz")
        end

        def unpacked(path)
          gzipped = File.binread(path, 2) == "\x1f\x8b".b
          return File.binread(path) unless gzipped

          Zlib::GzipReader.open(path) { |stream| stream.read(MAX_BYTES) }.to_s
        end

        # A type code, a rank, the dimensions and then the bytes.
        def read(path)
          bytes = unpacked(path)
          rank = bytes.getbyte(3) if bytes.start_with?("\0\0\b")
          header_size = 4 * (rank + 1) if rank
          Backend.invalid!("it is no IDX file of bytes") unless rank && bytes.size > header_size

          shape = bytes.unpack("@4N#{rank}")
          Tensor.from_binary(bytes.byteslice(header_size..), dtype: :uint8, shape:)
        rescue Zlib::Error, InvalidArgumentError => e
          raise DataLossError, "#{path} is cut short or damaged: #{e.message}", cause: nil
        end
      end
      private_constant :Idx

      # Handwritten digits, by Yann LeCun and Corinna Cortes (CC BY-SA 3.0).
      MNIST = Idx.new("mnist", "https://storage.googleapis.com/cvdf-datasets/mnist/",
                      %w[f68b3c2dcbeaaa9fbdd348bbdeb94873 d53e105ee54ea40749a09fcbcd1e9432
                         9fb629c4189551a2d022fa330f9573f3 ec29112dd5afa0611ce80d1b7f02629c])

      # Articles of clothing, by Zalando Research (MIT).
      FashionMNIST = Idx.new("fashion-mnist",
                             "https://storage.googleapis.com/tensorflow/tf-keras-datasets/",
                             %w[3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84
                                a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845
                                346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073
                                67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5])
    end
  end
end
