# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # The kernel for all steps of an LSTM, as an exported model has it.
    module Rules
      rule(:BlockLSTMV2, several: true) do |gs, *inputs|
        no_gradient!("the gates") if gs.values_at(0, 2, 3, 4, 5).any?
        no_gradient!("a clipped cell") if attr(:cell_clip).positive?
        of_states = or_zeros(gs).values_at(1, 6)
        [nil, *op(:BlockLSTMGradV2, *inputs, *outs, *of_states, attrs(:use_peephole))]
      end
    end
  end
end
