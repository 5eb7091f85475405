# frozen_string_literal: true

require "tmpdir"
require_relative "paths"

module TensorFlow
  module Files
    # RestoreV2 reads a checkpoint's prefix both as a glob and as a path, so no escaping suits it. A
    # prefix with a glob's characters is therefore read through links in a temporary folder.
    module PlainPrefix
      PATTERN = /[*?\[\\]/n

      class << self
        # Yields a prefix that leads to the same files.
        def for(prefix)
          return yield prefix unless pattern?(prefix)

          Dir.mktmpdir("tensorflow", pattern?(Dir.tmpdir) ? "/tmp" : Dir.tmpdir) do |folder|
            plain = File.join(Paths.text(folder), "checkpoint")
            suffixes(prefix).each { |suffix| File.symlink(prefix + suffix, plain + suffix) }
            yield plain
          rescue Error => e
            # The message should name the user's files, and not the links.
            raise e.exception(Paths.text(e.message.b.gsub(plain.b) { prefix.b })), cause: nil
          end
        end

        private

        def pattern?(path) = PATTERN.match?(path.b)

        def suffixes(prefix)
          folder, name = File.split(prefix)
          starts = ["#{name}.index".b, "#{name}.data-".b]
          own = Paths.children(folder).select { |entry| entry.b.start_with?(*starts) }
          own.map { |entry| entry.byteslice(name.bytesize..) }
        end
      end
    end
  end
end
