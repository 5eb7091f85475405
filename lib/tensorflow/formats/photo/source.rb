# frozen_string_literal: true

require "pathname"
require "stringio"

module TensorFlow
  module Formats
    module Photo
      # Where the bytes of a photo come from, and what errors call it. The caller says whether a
      # String is a path or contents, since an upload's contents could spell a path.
      class Source
        extend Dispatch::Support

        CHUNK_BYTES = 2**20

        class << self
          # An IO, or a String or a Pathname that names a file.
          def path_or_io(given)
            return io(given) if io?(given)

            invalid!("a String is a path; give a file's contents as bytes:") if contents?(given)
            file(Files::Paths.full(given))
          end

          # An IO, or a String or a string tensor of contents. It never opens a file.
          def bytes_or_io(given)
            return io(given) if io?(given)

            given = given.value if given.is_a?(Tensor) && given.shape.empty?
            return io(StringIO.new(given)) if given.is_a?(String)

            invalid!("bytes: must be a String or an IO, got #{given.class}")
          end

          def file(path)
            new(path) do |reader|
              # Opening a named pipe would wait for good.
              invalid!("#{path} is not a file") unless File.stat(path).file?
              File.open(path, "rb", &reader)
            end
          end

          # Whether it is a String that no path can be, and so most likely a file's contents.
          def contents?(given)
            given.is_a?(String) && (given.b.include?("\0") || given.bytesize > 4096)
          end

          private

          def io?(given) = given.respond_to?(:read) && !given.is_a?(Pathname)

          # It starts from the beginning, and goes back there for whoever reads next.
          def io(stream)
            closed = stream.respond_to?(:closed?) && stream.closed?
            return file(Files::Paths.full(stream)) if closed && path_of(stream)

            invalid!("the #{stream.class} of the photo is closed") if closed
            new(name_of(stream)) do |reader|
              rewind(stream)
              reader.call(stream)
            ensure
              rewind(stream)
            end
          end

          def path_of(stream) = (stream.to_path if stream.respond_to?(:to_path))

          def name_of(stream)
            uploaded = stream.original_filename if stream.respond_to?(:original_filename)
            Files::Paths.text((uploaded || path_of(stream) || "the image").to_s)
          end

          def rewind(stream)
            stream.rewind if stream.respond_to?(:rewind)
          rescue Errno::ESPIPE
            # A pipe or a socket is read from where it is.
          end
        end

        attr_reader :name

        # The block calls the lambda that it gets with an open IO.
        def initialize(name, &opener)
          @name = name
          @opener = opener
        end

        # All the bytes. It yields the first ones, so that a video is refused before it is read.
        def read
          reader = lambda do |stream|
            bytes = (stream.read(CHUNK_BYTES) || "").b
            yield bytes
            while (chunk = stream.read(CHUNK_BYTES)) && !chunk.empty?
              bytes << chunk.b
            end
            bytes
          end
          Files::Paths.explaining("cannot read #{name}") { @opener.call(reader) }
        end
      end
    end
  end
end
