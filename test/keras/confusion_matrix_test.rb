# frozen_string_literal: true

require "test_helper"

class KerasConfusionMatrixTest < Minitest::Test
  def test_a_probability_is_that_of_true_wherever_it_is_listed
    [[1, 0], [true, false]].product([[0.9, 0.8, 0.1], [[0.9], [0.8], [0.1]]]).each do |labels, scores|
      matrix = Tf::Keras::Utils.confusion_matrix(labels.values_at(0, 0, 1), scores, labels:)

      assert_equal [[2, 0], [0, 1]], matrix.counts
    end
  end

  def test_every_form_gives_the_same_counts
    actual = [[0, 1, 1], [0.0, 1.0, 1.0], %w[no sí sí], %i[no sí sí], Tf.constant(%w[no sí sí]),
              Tf.one_hot([0, 1, 1], 2)]
    predicted = [[[0], [1], [0]], Tf.constant([[0.1], [0.9], [0.5]]), [[2, -1], [0, 3], [1, 1]], %w[no sí no].each]

    actual.product(predicted).each { assert_equal [[1, 0], [1, 1]], matrix(*_1, labels: %i[no sí]).counts }
    assert_equal [[1, 0], [1, 1]], matrix([false, true, true], [0.2, 0.7, 0.1]).counts
  end

  def test_figures
    result = matrix([7, 3, 3, 9], [7, 3, 7, 7])

    assert_equal [3, 7, 9], result.labels
    assert_in_delta 0.5, result.accuracy
    assert_equal({3 => 1.0, 7 => 1.0 / 3, 9 => nil}, result.precision)
    assert_equal({3 => 0.5, 7 => 1.0, 9 => 0.0}, result.recall)
    assert_equal [[0, 1], [0, 0]], matrix([7], [[0.1, 0.9]], labels: [7, 3]).counts
  end

  def test_the_table_lines_up
    skip "the locale is not UTF-8" unless Encoding.default_external == Encoding::UTF_8

    assert_equal <<~'TABLE'.chomp, matrix(["\e", "猫", "猫"], %w[猫 猫 猫]).to_s
      actual \ predicted  \e     猫  recall
      \e                   0      1    0.0%
      猫                   0      2  100.0%
      precision            -  66.7%
      accuracy 66.7% of 3
    TABLE
  end

  def test_what_would_be_a_guess_is_refused
    assert_refused(/pass labels/) { matrix(%w[a b], [0, 1]) }
    assert_refused(/logits/) { matrix([0, 1], [-1.5, 2.5]) }
    assert_refused(/predicted\[1\] is NaN/) { matrix([0, 1], [0.5, Float::NAN]) }
    assert_refused(/actual\[1\] is nil/) { matrix([0, nil], [0, 1]) }
    assert_refused(/exactly one/) { matrix([[1, 1]], [0]) }
    assert_refused(/not among/) { matrix([-1], [0], labels: %w[a b]) }
    assert_refused(/scores for 3/) { matrix([0], [[1, 2, 3]], labels: %w[a b]) }
    assert_refused(/2 samples/) { matrix([0, 1], [0]) }
    assert_refused(/twice/) { matrix([0], [0], labels: ["a", :a]) }
    assert_refused(/more than 4096/) { matrix(0..4096, 0..4096) }
  end

  private

  def matrix(...) = Tf::Keras::Utils.confusion_matrix(...)
end
