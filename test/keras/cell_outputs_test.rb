# frozen_string_literal: true

require "test_helper"

class KerasCellOutputsTest < Minitest::Test
  class Cell < Tf::Keras::Layer
    def initialize(change)
      super()
      @change = change
    end

    def state_size = 2
    def call(inputs, states) = [@change.call(inputs), states]
  end

  def test_a_loop_names_an_output_that_it_cannot_hold
    [->(x) { Tf.cast(x, :int32) }, ->(x) { Tf.concat([x, x], 1) }].each do |change|
      layer = Tf::Keras::Layers::RNN.new(Cell.new(change), return_sequences: true)
      function = Tf.function(input_signature: [Tf::TensorSpec.new([nil, nil, 2], :float)]) { layer.call(_1) }

      assert_refused(/output must be float of shape/) { function.call([[[1, 2]]]) }
    end
  end
end
