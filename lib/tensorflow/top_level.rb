# frozen_string_literal: true

require_relative "functions/namespace"
require_relative "functions/python_arguments"

# The top-level functions.
module TensorFlow
  extend Functions::Namespace

  functions_wrapped_later do
    require_relative "top_level/creation"
    require_relative "top_level/sequences"
    require_relative "top_level/casting"
    require_relative "top_level/identities"
    require_relative "top_level/division"
    require_relative "top_level/shaping"
    require_relative "top_level/rearranging"
    require_relative "top_level/joining"
    require_relative "top_level/slicing"
    require_relative "top_level/scattering"
    require_relative "top_level/ordering"
    require_relative "top_level/counting"
    require_relative "top_level/clipping"
    require_relative "top_level/norms"
    require_relative "top_level/contraction"
    require_relative "top_level/blocks"
    require_relative "top_level/resources"
    require_relative "top_level/control_flow"
    require_relative "top_level/row_loops"
    require_relative "top_level/graphs"
    require_relative "top_level/elementwise_aliases"
    require_relative "top_level/aliases"
  end

  # These take no tensors, or take a block, so they have Ruby's own rules for arguments.
  require_relative "top_level/configuration"
  require_relative "top_level/devices"
  require_relative "top_level/tracing"
  require_relative "top_level/gradients"
  require_relative "top_level/models"
end
