# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # What a pretrained model's predictions pass through. Their classes load late, so a framework
    # that wants to hear of them prepends to this instead.
    module Announcement
      def self.around(_model, _path, _signature) = yield
    end
  end
end
