# frozen_string_literal: true

# Devices, and the libraries that add ops or devices.
module TensorFlow
  class << self
    # An Array of the full name of each device. After joining a cluster, it has the remote ones too.
    #
    # @example
    #   Tf.devices.first # => "/job:localhost/replica:0/task:0/device:CPU:0"
    def devices = Native.devices

    # Runs the block's ops on a device, and returns the block's value. It applies to the current
    # fiber only.
    #
    # The name is one of `devices`, or a short form such as `"CPU:0"`, `"/gpu:1"`, `:cpu`,
    # `"/job:worker/task:1"` or `"worker:1"`. A device that is absent raises NotFoundError.
    #
    # @example
    #   sum = Tf.device(:cpu) { Tf.add(1, 2) }
    #   sum.device # => "/job:localhost/replica:0/task:0/device:CPU:0"
    def device(name, &)
      present = devices
      found = Dispatch::DeviceName.find(name.to_s, present)
      unless found
        raise NotFoundError,
              "there is no device #{name.inspect}; this process has #{present.join(", ")}"
      end

      Dispatch::Scope.with(device: found, &)
    end

    # Loads a shared library of custom ops, and returns the names of the methods that it adds to
    # RawOps, as Symbols.
    def load_op_library(path)
      Loading.load(:ops)
      known = Native.op_names
      Native.load_op_library(File.expand_path(path))
      Dispatch::OpCatalog.refresh
      added = Native.op_names - known
      added.map { |op| Dispatch::OpCatalog.method_name(op) }.sort
    end

    # Loads the shared library of a pluggable device, such as Metal. TensorFlow lists its devices
    # once, so after first use this raises FailedPreconditionError.
    def load_device_plugin(path) = Dispatch::Runtime.load_device_plugin(File.expand_path(path))
  end
end
