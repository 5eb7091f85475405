# frozen_string_literal: true

# A table that is just large enough to be updated by rows.
module BigTable
  Keras = Tf::Keras
  Optimizers = Keras::Optimizers
  Descent = Tf::Train::GradientDescentOptimizer
  ROWS = 16_384
  START = Tf.reshape(Tf.sin(Tf.range(ROWS * 4.0)), [ROWS, 4])

  def descend(optimizer, *variables)
    tape = Tf::GradientTape.new
    loss = tape.record { yield.sum }
    gradients = tape.gradient(loss, variables)
    optimizer.apply_gradients(gradients.zip(variables))
    gradients
  end

  def assert_near(expected, actual, label = nil, within: 1e-5)
    gap = Tf.abs(Tf.cast(expected, :double) - Tf.cast(actual, :double)).max.value

    assert_operator gap, :<=, within, label
  end
end
