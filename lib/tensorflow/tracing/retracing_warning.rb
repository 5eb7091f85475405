# frozen_string_literal: true

module TensorFlow
  module Tracing
    # Warns, once, when TOO_MANY of a Function's last RECENT_CALLS calls had to trace.
    class RetracingWarning
      TOO_MANY = 5
      RECENT_CALLS = 10

      def initialize
        @traced_calls = []
        @warned = false
      end

      # `call_number` counts the function's calls so far.
      def note_trace(function, call_number)
        return if @warned

        @traced_calls.select! { |number| number > call_number - RECENT_CALLS }
        @traced_calls << call_number
        return if @traced_calls.size < TOO_MANY

        @warned = true
        warn "#{function.inspect} keeps retracing, which is slow. Pass tensors instead of Ruby " \
             "values, and give input_signature: if the shapes vary."
      end
    end
  end
end
