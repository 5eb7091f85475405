# frozen_string_literal: true

require "test_helper"

# A model keeps the GVL only where its inputs' shapes prove that it will be quick.
class ModelGvlTest < Minitest::Test
  NATIVE = Tf.const_get(:Native)

  def exported(&)
    Dir.mktmpdir do |folder|
      Tf::SavedModel.save(Tf.function(input_signature: [Tf::TensorSpec.new([nil])], &), folder)
      Tf.load_model(folder)
    end
  end

  # Whether another thread ever sees a native call under way, which it cannot while that call has the GVL.
  def others_run_in_a_slow_call?(model, slow_input)
    200.times { model.predict([1.0]) }
    seen = false
    watcher = Thread.new { sleep 0.001 until (seen = !NATIVE.idle?) }
    model.predict([slow_input])
    seen
  ensure
    watcher&.kill&.join
  end

  def test_a_loop
    counting = exported { |x| Tf.while_loop(->(i) { i < x[0] }, ->(i) { i + 1 }, [0.0]) }

    assert others_run_in_a_slow_call?(counting, 1e5)
    assert others_run_in_a_slow_call?(load_fixture("spin.tflite"), 1e6)
  end

  def test_a_size_that_comes_from_the_values
    assert others_run_in_a_slow_call?(exported { |x| Tf.sin(Tf.range(x[0])).sum }, 4e7)
    assert others_run_in_a_slow_call?(load_fixture("range.tflite"), 4e7)
  end

  # Each release would hand the busy thread a whole time slice.
  def test_a_quick_model_of_fixed_cost_keeps_it
    model = exported { |x| Tf.fill(Tf.shape(x), 2.0) * x.sum }
    200.times { model.predict([1.0]) }
    turns = 0
    busy = Thread.new { loop { turns += 1 } }
    interrupted = Array.new(100) { turns.then { |before| model.predict([1.0]) && turns > before } }

    assert_operator interrupted.count(true), :<, 50
  ensure
    busy&.kill&.join
  end
end
