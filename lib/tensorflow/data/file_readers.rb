# frozen_string_literal: true

module TensorFlow
  module Data
    # The pipelines of `text_lines` and `tf_records`. One traced function opens each file in its
    # turn, so a file costs no tracing, and nothing until it is reached.
    module FileReaders
      extend Dispatch::Support

      BUFFER_BYTES = 256 * 1024
      # A CR that is no part of a CRLF. A NUL after it means UTF-16, which has its own message.
      LONE_CR = /\r[^\r\n\0]/
      STRING = TensorSpec.new([], :string)
      STRING_ATTRS = {output_types: [:string], output_shapes: [[]]}.freeze

      # Each takes a file's path, and its name and compression for TensorFlow's reader.
      OPEN_TEXT = Function.new { |path, *reader| open_text(path, reader) }
      OPEN_RECORDS = Function.new { |_path, *reader| op(:TFRecordDataset, *reader, BUFFER_BYTES) }
      CLEAN_FIRST_LINE = Function.new { |line, path| clean_first_line(line, path) }
      REPORT_CUT = Function.new { |path| report_cut(path) }

      class << self
        def text_lines(filenames, compression)
          files = source_files(filenames, compression)
          invalid!("there are no files to read") if files.empty?
          files.each { |file| check_line_ends(file) }
          read(files, OPEN_TEXT)
        end

        def tf_records(filenames, compression)
          files = source_files(filenames, compression)
          records = read(files, OPEN_RECORDS)
          FilePipeline.new(STRING, max_size: -> { records.max_size }) do |_attrs, pass|
            # Each pass looks again, since a file may have changed.
            cut = files.index(&:cut_in_record_header?) if pass
            cut ? records_until_cut(files[..cut]) : records.build
          end
        end

        # The trace is kept for every later caller, so it must not take this one's device.
        def shared_trace(function, *specs)
          Dispatch::Scope.outside_any { function.concrete_function(*specs) }
        end

        private

        def source_files(filenames, compression)
          compression = option(compression || "", "compression_type", "", "GZIP", "ZLIB")
          names = Dispatch::Structure.flatten(known(filenames)).map { |name| file_name(name) }
          files = names.map { |name| SourceFile.new(name, compression) }
          files.each(&:check_compression)
        end

        def file_name(name)
          name = name.to_path if name.respond_to?(:to_path)
          return name if name.is_a?(String)

          invalid!("a file name must be a String or a Pathname, got #{brief(name)}")
        end

        def read(files, opener)
          columns = [files.map(&:path), files.map(&:reader_name), files.map(&:reader_compression)]
          tensors = Dispatch::Scope.eagerly { columns.map { |column| tensor(column, :string) } }
          f = shared_trace(opener, STRING, STRING, STRING)
          names = Sources.slices(tensors)
          FilePipeline.new(STRING, max_size: -> { files.sum(&:max_elements) }) do |attrs|
            op(:FlatMapDataset, names.build, f.captured_inputs, f:, **attrs)
          end
        end

        # The last file is cut off. Its whole records still come, and then the error.
        def records_until_cut(files)
          path = op(:TensorDataset, [tensor(files.last.path, :string)], output_shapes: [[]])
          error = op(:MapDataset, path, [], f: shared_trace(REPORT_CUT, STRING), **STRING_ATTRS)
          op(:ConcatenateDataset, read(files, OPEN_RECORDS).build, error, STRING_ATTRS)
        end

        def report_cut(path)
          RawOps.assert(condition: false, data: [path + " #{Pass::CUT_OFF}"])
          path
        end

        # TensorFlow drops every CR, so lines that end in one would be joined. Such a file may still
        # have some LFs, within a spreadsheet's cells, so the two are counted.
        def check_line_ends(file)
          head = file.head.chomp
          return if head.scan(LONE_CR).size <= head.count("\n")

          invalid!("#{file.path} ends its lines with CR alone; save it with LF or CRLF")
        end

        def open_text(path, reader)
          lines = op(:TextLineDataset, *reader, BUFFER_BYTES)
          f = CLEAN_FIRST_LINE.concrete_function(STRING, STRING)
          first = op(:TakeDataset, lines, 1, STRING_ATTRS)
          cleaned = op(:MapDataset, first, [path], f:, **STRING_ATTRS)
          rest = op(:SkipDataset, lines, 1, STRING_ATTRS)
          op(:ConcatenateDataset, cleaned, rest, STRING_ATTRS)
        end

        # Refuses UTF-16's byte order mark, and drops that of UTF-8.
        def clean_first_line(line, path)
          utf16 = Tf.reduce_any(Strings.substr(line, 0, 2).eq(["\xFF\xFE", "\xFE\xFF"]))
          RawOps.assert(condition: ~utf16, data: [path + " is UTF-16; save it as UTF-8"])
          has_mark = Strings.substr(line, 0, 3).eq("\uFEFF")
          Strings.substr(line, Tf.where(has_mark, 3, 0), -1)
        end
      end
    end
    private_constant :FileReaders
  end
end
