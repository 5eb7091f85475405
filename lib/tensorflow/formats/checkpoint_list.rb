# frozen_string_literal: true

require_relative "bundle"

module TensorFlow
  module Formats
    # The file named `checkpoint`, which lists a folder's checkpoints, oldest first, as Python does.
    #
    # A save touches only the entries that it must, since the list may have thousands.
    class CheckpointList
      ESCAPES = {"n" => "\n", "r" => "\r", "t" => "\t"}.freeze

      def initialize(folder)
        @folder = Files::Paths.full(folder)
        @path = File.join(@folder, "checkpoint")
      end

      # The prefixes that are listed and exist. The block may choose among them.
      def prefixes(&chosen) = reading { existing(entries, chosen).to_a.reverse }
      def latest(&chosen) = reading { existing(entries, chosen).first }

      # Lists it as the latest, unless one of the `later` prefixes is listed.
      def add(prefix, later)
        writing do
          listed = entries.drop_while { |entry| !exist?(prefix_of(entry)) }
          listed.delete(entry_of(prefix))
          place = later.filter_map { |other| listed.index(entry_of(other)) }.min
          write(listed.insert(place || -1, entry_of(prefix)))
        end
      end

      # Deletes all but the newest few of the checkpoints that the block chooses.
      def keep_newest(count, &chosen)
        writing do
          listed = entries
          existing(listed, chosen).drop(count).to_a.each { |prefix| Bundle.new(prefix).delete }
          gone = listed.select do |entry|
            prefix = prefix_of(entry)
            chosen.call(prefix) && !exist?(prefix)
          end
          write(listed - gone) if gone.any?
        end
      end

      private

      def exist?(prefix) = File.file?(prefix + Bundle::INDEX)
      def writing(&) = Files::Atomic.writing(@path) { Files::FolderLock.writing(@folder, &) }

      def reading(&)
        Files::Paths.explaining("Cannot read #{@path}") { Files::FolderLock.reading(@folder, &) }
      end

      # The chosen prefixes whose files exist: lazily, and newest first.
      def existing(entries, chosen)
        prefixes = entries.reverse_each.lazy.map { |entry| prefix_of(entry) }.uniq
        prefixes.select { |prefix| (chosen.nil? || chosen.call(prefix)) && exist?(prefix) }
      end

      # The paths as they stand in the file, still escaped. It is a protocol buffer in text format.
      def entries
        text = File.file?(@path) ? File.binread(@path) : ""
        all = text.scan(/^all_model_checkpoint_paths: *"(.*)"\s*$/n).flatten
        latest = text[/^model_checkpoint_path: *"(.*)"\s*$/n, 1]
        return all if latest.nil? || latest == all.last

        (all - [latest]) << latest
      end

      def write(entries)
        lines = entries.map { |entry| "all_model_checkpoint_paths: \"#{entry}\"\n" }
        Files::Atomic.write(@path, "model_checkpoint_path: \"#{entries.last}\"\n#{lines.join}")
      end

      # The file's strings have C's escapes.
      def entry_of(prefix)
        File.basename(prefix).b.gsub(/[^\w. -]/n) { |byte| format("\\%03o", byte.ord) }
      end

      def prefix_of(entry)
        name = entry.gsub(/\\([0-3][0-7]{2}|.)/n) { |escape| unescape(escape[1..]) }
        File.absolute_path(Files::Paths.text(name.delete("\0")), @folder)
      end

      # Takes three octal digits, or one character.
      def unescape(code) = code.size == 3 ? code.to_i(8).chr : ESCAPES.fetch(code, code)
    end
  end
end
