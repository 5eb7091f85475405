# frozen_string_literal: true

# The extension finds these by name.
module TensorFlow
  Runtime = Dispatch::Runtime
  Scope = Dispatch::Scope
  Guards = Dispatch::Guards
  Conversion = Dispatch::Conversion
  private_constant :Runtime, :Scope, :Guards, :Conversion
end
