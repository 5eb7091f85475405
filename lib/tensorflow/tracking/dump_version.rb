# frozen_string_literal: true

module TensorFlow
  module Tracking
    # The version of a model in Marshal or YAML, which store the instance variables of its states.
    #
    # Each State holds one, and it is read before the rest of the state. So data from a later
    # release is refused before it can name a class that this one lacks.
    class DumpVersion
      # Raise it when an earlier release would misread a state, and keep reading the lower ones.
      NUMBER = 1
      CURRENT = new.freeze

      def self._load(text)
        return CURRENT if text == NUMBER.to_s

        raise DataLossError, "a stored Keras object has version #{text[0, 20]}, and this gem " \
                             "reads version #{NUMBER}; it is damaged, or from a later release"
      end

      def _dump(_depth) = NUMBER.to_s

      def encode_with(coder) = coder.map = {"version" => NUMBER}
      def init_with(coder) = DumpVersion._load(coder["version"].inspect)
    end
  end
end
