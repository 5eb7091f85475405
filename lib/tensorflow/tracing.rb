# frozen_string_literal: true

module TensorFlow
  # Turning Ruby blocks into graphs: functions, branches and loops.
  module Tracing
  end
  private_constant :Tracing
end
