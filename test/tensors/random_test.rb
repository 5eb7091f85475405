# frozen_string_literal: true

require "test_helper"

class RandomTest < Minitest::Test
  def teardown = Tf::Random.set_seed(nil)

  def draws
    [Tf::Random.uniform([3]), Tf::Random.normal([3]), Tf::Random.truncated_normal([3]), Tf::Random.shuffle([*1..20]),
     Tf::Random.categorical([[0.0] * 9], 20), Tf::NN.dropout([1.0] * 40, 0.5)].map(&:value)
  end

  def test_a_seed_repeats_the_sequence
    first, again, other = [1, 1, -1].map { |seed| Tf::Random.set_seed(seed).then { [draws, draws] } }

    assert_equal first, again
    [first, [first.first, other.first]].each { |one, two| one.zip(two) { |a, b| refute_equal a, b } }
  end

  def test_nil_in_a_short_noise_shape_stands_for_the_axis_that_it_broadcasts_along
    rows = Tf::NN.dropout(Tf.ones([1, 2, 200], dtype: :float), 0.5, noise_shape: [nil]).value.first

    assert_equal [[0.0, 2.0], 1], [rows.first.uniq.sort, rows.uniq.size]
  end

  def test_distributions
    Tf::Random.set_seed(3)
    normal = Tf::Random.normal([50_000], mean: 2, stddev: 3)

    assert_close [2, 3], [normal.mean.to_f, Tf::Math.reduce_std(normal).to_f].map { _1.round(1) }, 0.03
    assert_equal [2, 3, 4], Tf::Random.uniform([99], minval: 2, maxval: 5, dtype: :int32).value.uniq.sort
    assert_operator Tf::Random.truncated_normal([9999]).abs.max.to_f, :<=, 2
    assert_in_delta 0.75, Tf::Random.categorical([[0, Math.log(3)]], 9999).cast(:float).mean.to_f, 0.02
    assert_equal [0.0, 4.0], Tf::NN.dropout([3.0] * 99, 0.25).value.uniq.sort
  end

  def test_a_traced_draw_is_new_on_each_call
    function = Tf.function { Tf::Random.uniform([4]) }

    refute_equal function.call, function.call
  end

  def test_draws_compile_with_xla
    function = Tf.function(jit_compile: true) do
      [Tf::Random.normal([4], seed: 2), Tf::NN.dropout([1.0] * 40, 0.5), Tf::Random.categorical([[0.0] * 9], 20)]
    end
    first, again = Array.new(2) { Tf::Random.set_seed(1).then { [function.call, function.call] } }

    assert_equal first, again
    first.transpose.each { |one, other| refute_equal one, other }
  end

  def test_each_forked_child_draws_its_own_and_repeats_under_a_seed
    runs = Array.new(2) do
      in_child(<<~RUBY)
        Tf::Random.set_seed(1)
        function = Tf.function { Tf::Random.uniform([2]) }.tap(&:call)
        Array.new(3) { forked { function.call.value } } << function.call.value
      RUBY
    end

    assert_equal 4, runs.first.uniq.size
    assert_equal(*runs)
  end
end
