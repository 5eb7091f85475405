# frozen_string_literal: true

require "test_helper"

class MemoryTest < Minitest::Test
  parallelize_me!

  def setup = linux_only

  def test_large_temporaries_are_collected_unasked
    assert_operator in_child(<<~RUBY), :<, 400
      Tf.devices # Zeros alone would not load the library.
      big = Tf.zeros([1024, 1024], dtype: :float)
      baseline = resident_mb
      2_000.times { big + 1 }
      (status_field("VmHWM") / 1024.0) - baseline
    RUBY
  end

  {
    reading_a_value: "tensor.value",
    views_that_meet_kernels: "(Tf.fill([2, 17], index)[1]**1).reshape(1, 17)**1",
    string_tensors: 'Tf.constant("x" * 4096)',
    variables: "Tf::Variable.new(tensor)",
    seeded_draws: "Tf::Random.uniform([4], seed: index)",
    failing_ops: "Tf.matmul(tensor, tensor) rescue nil",
    distinct_attrs: "Tf::NN.leaky_relu(tensor, alpha: index)"
  }.each do |name, work|
    define_method(:"test_#{name}_leave_memory_flat") do
      assert_flat_memory work, 100_000, setup: "tensor = Tf.constant([1.0, 2.0])"
    end
    slow :"test_#{name}_leave_memory_flat"
  end

  slow def test_dataset_passes_leave_memory_and_threads_flat
    assert_flat_memory "numbers.shuffle(9).prefetch(2).first; streamed.first(9)", 1000, setup: <<~RUBY
      numbers = Tf::Data::Dataset.range(99)
      streamed = Tf::Data::Dataset.from_enumerable(1..).batch(2)
    RUBY
  end

  def test_results_survive_gc_stress_and_compaction
    results = in_child(<<~RUBY)
      weight = Tf::Variable.new([[1.0, 2.0]])
      function = Tf.function { |x| Tf.concat([x] * 10, 0) }
      work = lambda do
        tape = Tf::GradientTape.new
        gradient = tape.gradient(tape.record { function.call(weight * weight).sum }, weight)
        [gradient.value, Tf.add_n([[2**40, 1]] * 10).value, Tf.constant([["a" * 40], ["b"]]).inspect,
         (Tf.matmul(weight, weight) rescue [$!.class.name, $!.message])]
      end
      plain = work.call
      GC.verify_compaction_references(toward: :empty, RUBY_VERSION < "3.2" ? :double_heap : :expand_heap => true)
      compacted = work.call
      GC.stress = 1
      [plain, compacted, work.call].tap { GC.stress = false }
    RUBY

    assert_equal [results.first] * 3, results
  end
end
