# frozen_string_literal: true

require "tempfile"

# Takes .keras files apart and puts them together, for tests that change an entry.
module ZipFile
  ZIP = Tf.const_get(:Native)::Zip
  MAX_ENTRY_BYTES = 2**20

  # The bytes of each named entry.
  def self.read(path, names)
    archive = ZIP.new(path)
    names.to_h { |name| [name, archive.read(name, MAX_ENTRY_BYTES)] }
  ensure
    archive&.close
  end

  # The bytes of an archive that holds these Strings, by name.
  def self.pack(entries)
    Tempfile.create do |file|
      ZIP.write(file.path, entries.map { |name, bytes| [name, [bytes]] })
      File.binread(file.path)
    end
  end
end
