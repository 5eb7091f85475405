# frozen_string_literal: true

# Devices, and the libraries that add ops or devices.
module TensorFlow
  class << self
    # The full name of each device, such as "/job:localhost/replica:0/task:0/device:CPU:0".
    def devices = Native.devices

    # Runs the block's ops on a device, named in full or as "CPU:0", "/gpu:1", :cpu, "/job:worker/task:1" or "worker:1".
    def device(name, &)
      present = devices
      found = Dispatch::DeviceName.find(name.to_s, present)
      raise NotFoundError, "there is no device #{name.inspect}; this process has #{present.join(", ")}" unless found

      Dispatch::Scope.with(device: found, &)
    end

    # Loads a shared library of custom ops, and returns the names of the methods that it adds to RawOps.
    def load_op_library(path)
      known = Native.op_names
      Native.load_op_library(File.expand_path(path))
      Dispatch::OpCatalog.refresh
      (Native.op_names - known).map { |op| Dispatch::OpCatalog.method_name(op) }.sort
    end

    # Loads a pluggable device, such as Metal. It must come before first use.
    def load_device_plugin(path) = Dispatch::Runtime.load_device_plugin(File.expand_path(path))
  end
end
