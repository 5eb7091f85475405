# frozen_string_literal: true

require "test_helper"
require "support/dropped_models"
require "support/engines"

class SoakTest < Minitest::Test
  include DroppedModels

  def test_dropped_keras_models_leave_memory_maps_and_threads_level
    assert_level_after_dropped_models(1000)
  end

  def test_tape_steps_leave_memory_flat
    assert_flat_memory <<~STEP, 100_000, setup: <<~SETUP
      tape = Tf::GradientTape.new
      loss = tape.record { (Tf.tanh(x.matmul(w)) - 0.5).then { |error| error * error }.mean }
      w.assign_sub(tape.gradient(loss, w) * 0.1)
    STEP
      x = Tf::Random.normal([8, 4])
      w = Tf::Variable.new(Tf::Random.normal([4, 2]))
    SETUP
  end

  def test_dropped_functions_leave_memory_flat
    assert_flat_memory "Tf.function { |y| (y * y) + index }.call(x)", 10_000, setup: "x = Tf.constant([1.0, 2.0])"
  end

  def test_a_million_mixed_operations_leave_memory_and_threads_flat
    assert_flat_memory "work[index % work.size].call(index) rescue Tf::Error === $! or raise", 1_000_000, setup: <<~RUBY
      x = Tf.constant([[1.0] * 4])
      w = Tf::Variable.new(x)
      model, lite = %w[churn pair.tflite].map { Tf.load_model(File.join("#{MODELS}", _1)) }
      function = Tf.function { w.assign(_1 * 2) }
      work = [proc { x + _1 }, proc { x.matmul(x) }, proc { Tf.constant(["a" * (_1 % 999)]).value }, proc { function.call(x) },
              proc { model.predict(amounts: x, plan: [_1]) }, proc { model.predict(amounts: 1) }, proc { Tf.constant([1, nil]) },
              proc { lite.predict(z: x, a: [[_1]]) }, proc { Marshal.load(Marshal.dump(x)) }, proc { Tf::Random.normal([3]) },
              proc { Tf::GradientTape.new.then { |tape| tape.gradient(tape.record { w * w }, w) } }, proc { Tf::Variable.new(x) }]
    RUBY
  end

  Engines::NAMES.each do |name|
    define_method(:"test_uses_of_the_#{name}_engine_leave_memory_flat") do
      assert_flat_engine name, "engine.call((index % 3) + 1)", name == :csv ? 2000 : 10_000
    end

    define_method(:"test_dropped_#{name}_engines_leave_memory_flat") do
      assert_flat_engine name, "engines.load(#{name.inspect}).call(2)", 300
    end
  end

  private

  def assert_flat_engine(name, work, count)
    Dir.mktmpdir do |folder|
      Engines.new(folder).write([name])

      assert_flat_memory work, count, setup: <<~RUBY
        require "#{ROOT}/test/support/engines"
        engines = Engines.new(#{folder.inspect})
        engine = engines.load(#{name.inspect})
      RUBY
    end
  end
end
