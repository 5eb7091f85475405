# frozen_string_literal: true

require_relative "../dispatch/announcement"

module TensorFlow
  module RailsSupport
    # Sends `predict.tensorflow`, with the model and the signature that was asked for.
    # Inputs may be personal, and stay out.
    module Instrumentation
      # For both loaded and pretrained models.
      module Notifying
        def around(model, path, signature, &)
          payload = {model:, path:, signature:}
          ActiveSupport::Notifications.instrument("predict.tensorflow", payload, &)
        end

        Dispatch::Announcement.singleton_class.prepend(self)
      end
      private_constant :Notifying

      def predict(inputs = nil, signature: nil, **named)
        Dispatch::Announcement.around(self, path, signature) { super }
      end

      Tf::Model.prepend(self)
    end
  end
end
