# frozen_string_literal: true

module TensorFlow
  module RailsSupport
    # Sends `predict.tensorflow`, with the model and the signature that was asked for.
    # Inputs may be personal, and stay out.
    module Instrumentation
      def predict(inputs = nil, signature: nil, **named)
        payload = {model: self, path:, signature:}
        ActiveSupport::Notifications.instrument("predict.tensorflow", payload) { super }
      end

      Tf::Model.prepend(self)
    end
  end
end
