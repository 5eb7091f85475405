# frozen_string_literal: true

module TensorFlow
  module Files
    # A text file with one token a line, which a program names for a layer or a lookup table.
    module VocabularyFile
      class << self
        # Empty lines at the end are left out.
        def lines(path)
          text = File.read(path, mode: "rb:BOM|UTF-8").encode(Encoding::UTF_8)
          lines = text.b.split(/\r\n?|\n/).map { |line| line.force_encoding(Encoding::UTF_8) }
          lines.each.with_index(1) { |line, number| check(line, "line #{number} of #{path}") }
          lines
        rescue Errno::ENOENT, Errno::EISDIR
          raise NotFoundError, "there is no vocabulary file #{path}"
        rescue EncodingError
          raise InvalidArgumentError, "#{path} is not UTF-8 text; save it as that"
        end

        private

        # Either would give a token that no input matches.
        def check(line, place)
          if line.empty?
            raise InvalidArgumentError, "#{place} is empty, and each line must be a token"
          end
          return if line.valid_encoding? && !line.include?("\0")

          raise InvalidArgumentError, "#{place} is not UTF-8 text; save the file as that"
        end
      end
    end
  end
end
