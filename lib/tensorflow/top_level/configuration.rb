# frozen_string_literal: true

# Choosing and configuring the library.
module TensorFlow
  class << self
    # Changes the settings that TensorFlow reads once, as it loads. After first use it raises
    # FailedPreconditionError. A setting that is nil stays as it was.
    #
    # - `threads:` is from 1 to 1024. The default is the number of cores, within any CPU quota.
    # - `onednn:` is true to use oneDNN's kernels, which are off by default.
    # - `log_level:` is the least that TensorFlow prints: `:info`, `:warning`, `:error` or `:fatal`,
    #   or 0 to 3. The default is `:fatal`.
    #
    # These win over the environment variables `TF_ENABLE_ONEDNN_OPTS` and `TF_CPP_MIN_LOG_LEVEL`.
    def configure(threads: nil, onednn: nil, log_level: nil)
      Dispatch::Runtime.configure(threads, onednn, log_level)
    end

    # An Array of the library names or paths to try at first use, ahead of the default search.
    def ffi_lib = Dispatch::Runtime.preferred

    # Sets `ffi_lib` to one name or path, or to an Array of them. Set it before first use.
    def ffi_lib=(libraries)
      Dispatch::Runtime.preferred = [libraries].flatten.compact.map { |library| File.path(library) }
    end

    # The version of the TensorFlow library, as a String. This loads the library. The gem's own
    # version is `Tf::VERSION`.
    def library_version = Native.library_version

    # The path of the TensorFlow library that is in use. This loads it.
    def library_path
      Dispatch::Runtime.start
      Native.library_path
    end
  end
end
