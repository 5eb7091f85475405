# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # One file, as pieces of UTF-8. It reads by offset, since a forked child shares an open
      # file's position with its parent.
      class TextFile
        include Dispatch::Support

        PIECE_BYTES = 256 * 1024
        # Inflating may make this a thousand times as large.
        GZIP_PIECE_BYTES = 32 * 1024
        BYTE_ORDER_MARKS = %w[UTF-8 UTF-32LE UTF-32BE UTF-16LE UTF-16BE].to_h do |name|
          ["\uFEFF".encode(name).b, Encoding.find(name)]
        end.freeze
        OTHER_FORMATS = {
          "PK\x03\x04".b => "a zip archive, as an .xlsx or .ods workbook is",
          "\xD0\xCF\x11\xE0".b => "an .xls workbook"
        }.freeze

        attr_reader :path

        def initialize(name, encoding)
          @path = Files::Paths.full(name)
          @encoding = encoding
        end

        # Yields each piece and whether it is the last, until the block gives false. The pieces
        # go to `reader`, which knows the line that they have reached.
        def each_piece(reader)
          file = reading { open_file }
          each_text(file, reader) { |text| return false unless yield(text, false) }
          yield("", true)
        ensure
          file&.close
        end

        # Differs once the file has been written to or replaced.
        def version = version_of(reading { File.stat(@path) })

        # Adds the path to what the block raises.
        def naming
          yield
        rescue InvalidArgumentError => e
          raise InvalidArgumentError, "#{@path}: #{Files::Paths.text(e.message)}", cause: nil
        end

        private

        # Only around the file's own calls: what a dataset's reader raises must pass unchanged.
        def reading(&)
          Files::Paths.explaining("cannot read #{@path}", &)
        rescue DataLossError, EOFError => e
          raise DataLossError, "#{@path}: #{e.message}", cause: nil
        end

        def open_file
          return File.open(@path, "rb") if File.stat(@path).file?

          invalid!("#{@path} is not a regular file, which from_csv needs to read it again")
        end

        def each_text(file, reader, &block)
          started = converter = nil
          each_plain(file) do |bytes|
            bytes, converter = start(bytes) unless started
            started = true
            converter ? convert(converter, bytes, reader, true, block) : yield(bytes)
          end
          convert(converter, +"", reader, false, block) if converter
        end

        # The first bytes without their mark, and a converter unless they are UTF-8.
        def start(bytes)
          _, format = OTHER_FORMATS.find { |magic, _| bytes.start_with?(magic) }
          invalid!("#{@path} is #{format}; save it as CSV") if format
          mark, encoding = BYTE_ORDER_MARKS.find { |own, _| bytes.start_with?(own) }
          encoding ||= @encoding
          converter = Encoding::Converter.new(encoding, "UTF-8") if encoding != Encoding::UTF_8
          [bytes.delete_prefix(mark || ""), converter]
        end

        # The text before a bad byte is yielded too, so that the reader gets to that line.
        def convert(converter, bytes, reader, partial_input, block)
          text = +""
          converter.primitive_convert(bytes, text, nil, nil, partial_input:)
          block.call(text)
          problem = converter.last_error or return
          invalid!("#{@path}: line #{reader.last_line}: #{problem}; pass the file's encoding:")
        end

        def each_plain(file, &)
          gzip = reading { file.read(2) } == SourceFile::GZIP_MAGIC
          gzip ? each_inflated(file, &) : each_stored(file, PIECE_BYTES, &)
        end

        def each_stored(file, size)
          offset = 0
          buffer = "".b
          at_start = file.stat
          while offset < at_start.size
            offset += reading { read_unchanged(file, at_start, size, offset, buffer) }.bytesize
            yield buffer.force_encoding(Encoding::BINARY)
          end
        end

        # Otherwise a pass would end early, or join halves of an old and a new row.
        def read_unchanged(file, at_start, size, offset, buffer)
          file.pread(size, offset, buffer) if offset < file.size
          return buffer if version_of(file.stat) == version_of(at_start)

          raise DataLossError, "it changed while it was read"
        end

        def version_of(stat) = [stat.ino, stat.size, stat.mtime]

        def each_inflated(file, &block)
          inflater = Native::Inflater.new
          each_stored(file, GZIP_PIECE_BYTES) do |bytes|
            in_pieces(reading { inflater.push(bytes, false) }, block)
          end
          in_pieces(reading { inflater.push("", true) }, block)
        end

        def in_pieces(bytes, block)
          (0...bytes.bytesize).step(PIECE_BYTES) { block.call(bytes.byteslice(_1, PIECE_BYTES)) }
        end
      end
    end
  end
end
