# frozen_string_literal: true

require "test_helper"
require "set"

# The oracle is Ruby itself: the same question, put to the Array of the tensor's values.
class RubyQuestionsTest < Minitest::Test
  ABOVE = proc { |item| item > 1 }
  RISING = proc { |left, right| left < right }
  DIFFERENCE = proc { |left, right| right - left }
  PARITY = proc { |item| item % 2 }

  # Each is a method's name, its arguments and its block.
  QUESTIONS = [
    *%i[select filter find_all reject filter_map find detect find_index count partition take_while drop_while any? all?
        none? one? slice_before slice_after group_by chunk uniq to_set].map { [_1, [], ABOVE] },
    *%i[sort_by min_by max_by minmax_by group_by chunk uniq sum map collect flat_map collect_concat].map do |name|
      [name, [], PARITY]
    end,
    *%i[chunk_while slice_when].map { [_1, [], RISING] },
    *%i[sort min max minmax inject reduce].map { [_1, [], DIFFERENCE] },
    *%i[any? all? none? one? grep grep_v slice_before slice_after].product([[2], [1..2], [Numeric], [ABOVE], [Set[0]]]),
    *%i[count include? member? find_index].product([[2], [2.0], [2.5], [2**70], ["2"], [nil]]),
    *%i[any? all? none? one? count tally uniq sort minmax first compact entries to_a to_set each_entry each_with_index
        reverse_each lazy].product([[]]),
    *%i[first take drop each_cons each_slice each_with_object cycle].product([[2]]),
    [:zip, [[7, 8]]], [:chain, [[7]]], [:to_h, [], proc { |item| [item, item + 1] }]
  ].freeze

  CHAINS = [
    -> { _1.each.with_index.select { |item, _| item > 1 } }, -> { _1.select.with_index { |item, _| item > 1 } },
    -> { _1.each_with_index.max_by { |item, _| item } }, -> { _1.each_with_index.min }, -> { _1.each_cons(2).tally },
    -> { _1.each_cons(2).all?(&RISING) }, -> { _1.each_with_index.include?([3, 0]) }, -> { _1.each_with_index.to_h },
    -> { _1.cycle.lazy.with_index.reject { |item, _| item > 1 }.first(3) }, -> { _1.lazy.map(&ABOVE).all? },
    -> { _1.lazy.drop(1).eager.find(&ABOVE) }, -> { (_1.each + [0]).count(&ABOVE) },
    -> { _1.find.with_index { |item, _| item < 2 } }, -> { _1.each.with_object(1).count { |item, low| item > low } }
  ].freeze

  def test_every_method_of_enumerable_is_asked
    own = Enumerable.instance_methods.reject { Enumerable.instance_method(_1).source_location&.first&.include?("gems") }

    assert_empty own - QUESTIONS.map(&:first)
  end

  def test_vectors_answer_as_their_values_do
    random = Random.new(1)
    [0, 1, 2, 5, 7].product(%i[int32 float]) do |size, dtype|
      tensor = Tf.constant(Array.new(size) { random.rand(4) }, dtype:)
      sources = [tensor, Tf::Variable.new(tensor), tensor.each, tensor.lazy, tensor.each_slice(1).lazy.map(&:first)]
      QUESTIONS.product(sources) do |(name, arguments, block), source|
        expected, actual = [tensor.value.each, source].map { plain(_1.public_send(name, *arguments, &block)) }

        assert_equal [expected], [actual], "#{name}#{arguments} of #{source.inspect}"
      end
    end
  end

  def test_chained_enumerators_read_values_too
    CHAINS.each { |ask| assert_equal plain(ask.call([3, 1, 2, 1])), plain(ask.call(Tf.constant([3, 1, 2, 1]))) }
  end

  def test_a_mask_of_any_rank_answers_by_its_elements
    [false, true, [], [false, true], [[false], [false]], [[true, true], [true, false]], [[[true]]]].each do |values|
      mask = Tf.constant(values, dtype: :bool)
      [[:any?], [:all?], [:none?], [:one?], [:count, true], [:include?, false], [:all?, false]].each do |question|
        assert_equal [values].flatten.public_send(*question), mask.public_send(*question), "#{question} of #{values}"
      end
    end
  end

  def test_a_matrix_has_rows_and_elements
    matrix = Tf.constant([[3, 1], [1, 2], [3, 1]])

    assert_equal [2, 3, 3, 1], [matrix.count([3, 1]), matrix.count(1), matrix.count, matrix.index(matrix[1])]
    assert_equal [true, false], [matrix.all?(1..3), matrix.include?([1, 3])]
    assert_equal({[3, 1] => 2, [1, 2] => 1}, matrix.tally)
    %i[uniq sort minmax to_h].each { assert_equal matrix.value.public_send(_1), plain(matrix.public_send(_1)) }
    assert_equal [[1, 2]], plain(matrix.select { (_1 < 3).all? })
    assert_equal [[1]], plain(matrix[true, ..0].select { _1 < 3 })
    assert_refused(/shape \[2\] is neither true nor false/) { matrix.select(&ABOVE) }
    assert_refused(/flatten the tensor first/) { matrix.index(1) }
    assert_refused(/flatten the tensor first/) { matrix.grep(1..2) }
  end

  def test_a_plain_number_takes_the_precision_of_the_tensor
    %i[half bfloat16 float double].each do |dtype|
      tensor = Tf.constant([0.1, 0.7], dtype:)

      assert_equal [true, 1, 1], [tensor.all?(0.1..0.7), tensor.count(0.1), tensor.index(tensor.value.last)]
      assert_equal [true, false], [tensor.all?(..1e300), tensor.include?(1e300)]
      assert_equal([true, true, false], [0.0..0.1, 0.1.., 0.0...0.1].map { _1.cover?(tensor[0]) })
    end
  end

  def test_nan_equals_nothing_and_has_no_order
    tensor = Tf.constant([1.0, Float::NAN, 0.0])

    refute_includes tensor, Float::NAN
    refute_operator (0..), :===, tensor[1]
    %i[sort minmax].each { |name| assert_raises(ArgumentError) { tensor.public_send(name) } }
    assert_raises(ArgumentError) { tensor.max_by(&:itself) }
    assert_refused(/got NaN/) { tensor[1].round }
  end

  def test_strings
    words = Tf.constant(%w[pear é fig pear])

    assert_equal [true, 2, {"pear" => 2, "é" => 1, "fig" => 1}], [words.include?("é"), words.count("pear"), words.tally]
    assert_equal [%w[fig pear pear é], %w[fig]], plain([words.sort, words.grep(/g/)])
    assert_operator "a".."g", :===, words[2]
  end

  def test_a_symbolic_tensor_has_rows_but_no_answers
    Tf::Graph.new.as_default do
      x = Tf.placeholder(:int32, shape: [2])
      asks = [-> { (x > 0).any? }, -> { x.select(&ABOVE) }, -> { x.include?(1) }, -> { x.uniq }, -> { x.sort },
              -> { x.tally }, -> { [1][x[0]] }, -> { x[0].round }, -> { (0..1).cover?(x[0]) }]
      asks.each { |ask| assert_refused(/has no value until/, Tf::FailedPreconditionError, &ask) }

      assert_equal [2, [], [2]], [x.size, x.last.shape, x.flatten.shape]
      assert_refused(/no size yet/) { Tf.placeholder(:int32, shape: [nil]).size }
    end
  end

  def test_the_methods_of_a_nested_array
    calls = [*%i[size length last deconstruct flatten].zip, [:last, 2], [:last, 0], *[:flatten].product([0, 1, 5, -1])]
    [[], [2], [0], [3, 2], [2, 0], [2, 3, 2]].each do |shape|
      tensor = Tf.range(shape.reduce(1, :*)).reshape(shape)
      calls.product([tensor, Tf::Variable.new(tensor)]) do |call, source|
        assert_equal [tensor.to_a.public_send(*call)], [plain(source.public_send(*call))], "#{call} of #{shape}"
      end
    end
    matrix = Tf.constant([[1, 2], [3, 4]])
    matrix => [[first, 2..], [*, last]]

    [first, last, matrix.last, matrix.flatten].each { assert_instance_of Tf::Tensor, _1 }
  end

  private

  def plain(result)
    case result
    when Tf::Tensor, Tf::Variable then result.value
    when Hash then result.transform_values { plain(_1) }
    when Array, Enumerator then result.to_a.map { plain(_1) }
    else result
    end
  end
end
