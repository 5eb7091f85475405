# frozen_string_literal: true

module TensorFlow
  module Data
    # Reads the lines of a file as editors and spreadsheets save it.
    module TextFile
      HEAD_BYTES = 65_536

      class << self
        # The first line, which may have a byte order mark, and the rest.
        def parts(file, compression)
          lines = Pipeline.records(:TextLineDataset, file, compression)
          check_line_ends(file) if compression.to_s.empty?
          [lines.take(1).map(->(line) { without_bom(line) }, nil), lines.skip(1)]
        end

        private

        # TensorFlow drops every CR, so such a file would be one long line.
        def check_line_ends(file)
          return unless (file.is_a?(String) || file.respond_to?(:to_path)) && File.file?(file) && File.readable?(file)

          head = File.binread(file, HEAD_BYTES).to_s.chomp
          return if head.include?("\n") || !head.include?("\r")

          raise InvalidArgumentError, "#{File.path(file)} ends its lines with CR alone; save it with LF or CRLF"
        end

        def without_bom(line)
          wide = Tf.reduce_any(Strings.substr(line, 0, 2).eq(["\xFF\xFE", "\xFE\xFF"]))
          RawOps.assert(condition: ~wide, data: ["the file is UTF-16; save it as UTF-8"])
          marked = Strings.substr(line, 0, 3).eq("\uFEFF")
          Strings.substr(line, Tf.where(marked, 3, 0), -1)
        end
      end
    end
    private_constant :TextFile
  end
end
