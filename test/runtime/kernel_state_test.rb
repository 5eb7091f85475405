# frozen_string_literal: true

require "test_helper"

# What a kernel owns outlives any number of other kernels.
class KernelStateTest < Minitest::Test
  parallelize_me!

  MANY_KERNELS = "5000.times { |index| Tf::RawOps.leaky_relu(features: 1.0, alpha: index / 7.0) }"

  def test_a_table_without_a_shared_name
    assert_equal [7], in_child(<<~RUBY)
      table = Tf::RawOps.mutable_hash_table_v2(key_dtype: :string, value_dtype: :int32)
      Tf::RawOps.lookup_table_insert_v2(table, ["a"], [7])
      #{MANY_KERNELS}
      Tf::RawOps.lookup_table_find_v2(table, ["a"], -1).value
    RUBY
  end

  def test_a_seeded_sequence_in_a_loaded_model
    draw = Tf.function(input_signature: [Tf::TensorSpec.new([4], :float)]) do |x|
      x + Tf::RawOps.random_uniform(shape: [4], dtype: :float, seed2: 1)
    end
    Dir.mktmpdir do |folder|
      Tf::SavedModel.save(Tf::Module.new, folder, signatures: draw)

      refute_equal(*in_child(<<~RUBY))
        model = Tf.load_model("#{folder}")
        first = model.predict([0] * 4).values.first.value
        #{MANY_KERNELS}
        [first, model.predict([0] * 4).values.first.value]
      RUBY
    end
  end

  def test_a_seeded_sequence_in_a_traced_function
    refute_equal(*in_child(<<~RUBY))
      draw = Tf.function { Tf::RawOps.random_uniform(shape: [4], dtype: :float, seed: 1) }
      first = draw.call.value
      #{MANY_KERNELS}
      [first, draw.call.value]
    RUBY
  end
end
