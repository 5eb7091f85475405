# frozen_string_literal: true

require_relative "building/construction"

module TensorFlow
  module Keras
    # All that Keras keeps about a layer. It is one object, so that a subclass may name its instance variables freely.
    class LayerState
      # The weights from `add_weight` by name, and pairs of a regularizer and its weight.
      attr_reader :weights, :penalties
      attr_reader :construction

      # `build_specs` describes the arguments of the first call that succeeded.
      attr_accessor :settings, :declared_input_shape, :build_specs, :output, :last_losses

      # Only a model has these. `rehearses` tells that its `build` reaches that of Model.
      attr_accessor :strategy, :shuffler, :trainer, :stop_training, :rehearses

      def initialize(phase = :unbuilt)
        @weights = {}
        @penalties = []
        @construction = Construction.new(phase)
      end

      # The name itself, or one with a number if another weight has it.
      def free_name(name)
        name = "#{name}_#{weights.size}" while weights.key?(name)
        name
      end
    end
    private_constant :LayerState
  end
end
