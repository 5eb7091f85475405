# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # Reads the texts of a dataset. Ruby checks the encoding of each once, and TensorFlow's
      # threads read the files in each pass.
      class TextFiles
        include Dispatch::Support

        EXTENSIONS = %w[.txt].freeze
        ENCODINGS = [Encoding::UTF_8, Encoding::UTF_16LE, Encoding::UTF_16BE].freeze
        UTF8_MARK = "\uFEFF"
        UTF16_MARKS = ["\xFF\xFE".b, "\xFE\xFF".b].freeze

        def initialize(max_length)
          @max_length = max_length && Arguments.count(max_length, "max_length")
        end

        def columns(paths)
          paths.each { |path| check_text(path) }
          tensor(paths, :string)
        end

        def read(path)
          bytes = IO.read_file(path)
          wide = Math.reduce_any(Strings.substr(bytes, 0, 2).eq(UTF16_MARKS))
          text = Tf.cond(wide, -> { Strings.unicode_transcode(bytes, "UTF-16", "UTF-8") },
                         -> { without_mark(bytes) })
          text = Strings.substr(text, 0, @max_length, unit: "UTF8_CHAR") if @max_length
          Tf.ensure_shape(text, [])
        end

        private

        def without_mark(bytes)
          marked = Strings.substr(bytes, 0, 3).eq(UTF8_MARK)
          Strings.substr(bytes, Tf.where(marked, 3, 0), -1)
        end

        # UTF-16 without its mark can pass for UTF-8, but has zeros.
        def check_text(path)
          text = Files::Paths.explaining("cannot read #{path}") do
            invalid!("#{path} is not a file") unless File.stat(path).file?
            File.read(path, mode: "rb:BOM|UTF-8:-")
          end
          readable = ENCODINGS.include?(text.encoding) && text.valid_encoding?
          return if readable && !text.encode(Encoding::UTF_8).include?("\0")

          invalid!("#{path} is not UTF-8 text; save it as that")
        end
      end
      private_constant :TextFiles
    end
  end
end
