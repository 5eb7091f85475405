# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # A `trap` handler runs on top of whatever the main thread was doing, and shares its fiber-local
    # storage.
    module Trap
      def self.running? = Native.in_trap?
    end
  end
end
