# frozen_string_literal: true

# What `require "tensorflow"` loads at once. The other parts load at first use; see Loading.

# The internal namespaces, which must be private before any part adds to them.
require_relative "../autodiff"
require_relative "../concurrency"
require_relative "../dispatch"
require_relative "../files"
require_relative "../formats"
require_relative "../functions"
require_relative "../library"
require_relative "../rails_support"
require_relative "../serialization"
require_relative "../serving"
require_relative "../tensor_methods"
require_relative "../tracing"
require_relative "../tracking"

require_relative "../concurrency/fork_gate"
require_relative "../concurrency/interruptible"
require_relative "../concurrency/process_local"
require_relative "../loading"

require_relative "../dispatch/structure"
require_relative "../dispatch/composites"
require_relative "../dispatch/shapes"
require_relative "../dispatch/readable"
require_relative "../dispatch/runtime"
require_relative "../dispatch/support"
require_relative "../dispatch/hints"
require_relative "../operation"
require_relative "../dispatch/guards"
require_relative "../dispatch/scope"
require_relative "../dispatch/device_name"
require_relative "../dispatch/conversion"
require_relative "../dispatch/table_handle"

require_relative "../tensor"
require_relative "../symbolic_tensor"
require_relative "../tensor_spec"
require_relative "../variable"
require_relative "../top_level"
require_relative "native_hooks"
