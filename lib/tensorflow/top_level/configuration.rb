# frozen_string_literal: true

# Choosing and configuring the library.
module TensorFlow
  class << self
    # Settings that TensorFlow reads once, so this raises after first use.
    def configure(threads: nil, onednn: nil, log_level: nil) = Dispatch::Runtime.configure(threads, onednn, log_level)

    # Library names or paths to try at first use, ahead of the default search.
    def ffi_lib = Dispatch::Runtime.preferred

    def ffi_lib=(libraries)
      Dispatch::Runtime.preferred = [libraries].flatten.compact.map { |library| File.path(library) }
    end

    def library_version = Native.library_version

    def library_path
      Dispatch::Runtime.start
      Native.library_path
    end
  end
end
