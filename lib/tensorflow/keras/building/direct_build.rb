# frozen_string_literal: true

module TensorFlow
  module Keras
    # Surrounds each layer's own `build`. A program may call that itself, and the first call must not then make the
    # weights again.
    class DirectBuild < ::Module
      def initialize
        super
        define_method(:build) do |*shapes, **options|
          next super(*shapes, **options) if keras_state.construction.under_way_here?

          build_directly(shapes) { super(*shapes, **options) }
        end
      end
    end
    private_constant :DirectBuild
  end
end
