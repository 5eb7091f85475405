# frozen_string_literal: true

require "test_helper"
require_relative "support/loaded_ops"
require_relative "support/recorded_call"

# Checks each rule against central differences along a random direction, eagerly and traced with unknown dimensions.
class GradientRulesTest < Minitest::Test
  RULES = Tf.const_get(:GradientTape) && Tf.const_get(:Autodiff)::Rules

  # The call reduced to one real number, as a function of its float and complex inputs.
  class Objective
    attr_reader :point

    def initialize(point, &function)
      @point = point
      @function = function
      @random = Random.new(7)
      @weights = results(point).map { |result| noise(result) }
      @scale = 1 + inner(results(point), @weights).to_f.abs
      @direction = point.map { |input| noise(input) }
    end

    def single? = (point + @weights).any? { |tensor| %i[float complex64].include?(tensor.dtype) }

    # Not linear in the results, so that a second derivative passes through the gradient ops too.
    def value(inputs) = inner(results(inputs), @weights).then { |sum| sum + Tf.sin(sum / @scale) }

    def slope(inputs)
      tape = Tf::GradientTape.new
      loss = tape.record { tape.watch(inputs).then { value(inputs) } }
      inner(tape.gradient(loss, inputs, unconnected_gradients: :zero), @direction)
    end

    def numeric_slope(step)
      ahead, behind = [step, -step].map { |size| value(point.zip(@direction).map { |x, way| x + (way * size) }).value }
      (ahead - behind) / (2 * step)
    end

    private

    def results(inputs) = [@function.call(inputs)].flatten.compact.select { RecordedCall::INEXACT.include?(_1.dtype) }

    def noise(like)
      draw = -> { @random.rand(-1.0..1.0) }
      complex = like.dtype.start_with?("complex")
      values = Array.new(like.element_count) { complex ? Complex(draw.call, draw.call) : draw.call }
      Tf.constant(values, dtype: like.dtype, shape: like.shape)
    end

    def inner(left, right)
      left.zip(right).map { |a, b| Tf.cast(Tf::Math.real(Tf.reduce_sum(Tf::Math.conj(a) * b)), :double) }.reduce(:+)
    end
  end

  # These read a symmetric matrix or a distribution, so they are differentiated only along such directions.
  CONSTRAINTS = {
    /cholesky\(|logdet\(SPD/ => ->((x, *rest)) { [(x + Tf::Linalg.adjoint(x)) / 2, *rest] },
    /\Ann.softmax_cross/ => ->((labels, logits)) { [labels / Tf.reduce_sum(labels, axis: 1, keepdims: true), logits] }
  }.freeze

  def self.objective_for(recorded)
    constraint = CONSTRAINTS.find { |pattern, _| pattern.match?(recorded.source) }&.last || :itself.to_proc
    point = recorded.inexact(recorded.inputs)
    Objective.new(point) do |inputs|
      replacements = point.zip(constraint.call(inputs)).to_h
      recorded.call(recorded.inputs.map { |input| replacements.fetch(input, input) })
    end
  end

  def self.raw(name, **attrs)
    Objective.new([Tf.constant([0.5, -1.5], dtype: :double)]) { |(x)| Tf::RawOps.public_send(name, x, **attrs) }
  end

  # Ops that no public function reaches with a float, and the variable read.
  def self.extra_objectives
    pair = [Tf.constant([2.5, -3.5], dtype: :double), Tf.constant([1.5, 2.0], dtype: :double)]
    {
      add: Objective.new(pair) { |(x, y)| Tf::RawOps.add(x:, y:) },
      truncate_div: Objective.new(pair) { |(x, y)| Tf::RawOps.truncate_div(x:, y:) },
      unique_with_counts: Objective.new(pair.first(1)) { |(x)| Tf.unique_with_counts(x) },
      check_numerics: raw(:check_numerics, message: "x"), snapshot: raw(:snapshot), deep_copy: raw(:deep_copy),
      zeros_like: raw(:zeros_like), ones_like: raw(:ones_like), projective_transform: quarter_turn
    }.merge(list_objectives(pair), composite_objectives)
  end

  def self.composite_objectives
    values = Tf.sin(Tf.cast(Tf.reshape(Tf.range(6), [3, 2]), :double))
    complex = Tf.complex(values, Tf.cos(values))
    sparse = ->(x) { Tf::SparseTensor.new([[0, 1], [1, 0], [2, 2]], x[true, 0], [3, 3]) }
    products = [false, true].product([false, true]).to_h do |adjoint_a, adjoint_b|
      objective = Objective.new([complex, adjoint_b ? Tf.transpose(complex) : complex * 2]) do |(x, b)|
        Tf::Sparse.sparse_dense_matmul(sparse.call(x), b, adjoint_a:, adjoint_b:)
      end
      ["sparse_dense_matmul #{adjoint_a} #{adjoint_b}", objective]
    end
    products.merge(
      to_dense: Objective.new([values]) { |(x)| Tf::Sparse.to_dense(sparse.call(x), default_value: x[0, 1]) },
      to_tensor: Objective.new([values]) do |(x)|
        rows = Tf::RaggedTensor.from_nested_row_splits(x, [[0, 1, 3], [0, 2, 2, 3]])
        [nil, [3, nil, 1, 2], [1, 2, 3, nil]].map { |shape| rows.to_tensor(default_value: x[0, 0], shape:) }
      end
    )
  end

  # The rule is exact only where whole pixels move.
  def self.quarter_turn
    Objective.new([Tf.reshape(Tf.sin(Tf.range(6.0)), [1, 2, 3, 1])]) do |(images)|
      Tf::RawOps.image_projective_transform_v3(images, [[0.0, 1, 1, -1, 0, 1, 0, 0]], [3, 2], 0.5,
                                               interpolation: "BILINEAR")
    end
  end

  def self.list_objectives(pair)
    ops = Tf::RawOps
    as_list = ->(x) { ops.tensor_list_from_tensor(x, -1) }
    stacked = ->(list) { ops.tensor_list_stack(list, -1, element_dtype: :double) }
    {
      list_push_and_pop: Objective.new(pair) do |(x, y)|
        rest, last = ops.tensor_list_pop_back(as_list.call(x), -1, element_dtype: :double)
        stacked.call(ops.tensor_list_push_back(rest, last * y[0]))
      end,
      list_get_and_set: Objective.new(pair) do |(x, y)|
        list = as_list.call(x)
        item = ops.tensor_list_get_item(list, 1, -1, element_dtype: :double)
        stacked.call(ops.tensor_list_set_item(list, 0, item * y[1]))
      end
    }
  end

  def self.loaded_objectives
    LoadedOps.calls.transform_values { |point, call| Objective.new(point) { |inputs| call.call(*inputs) } }
  end

  OBJECTIVES = RecordedCall.all.select(&:smooth?).to_h { [_1.source, objective_for(_1)] }
                           .merge(extra_objectives, loaded_objectives).freeze
  # TensorFlow has no kernel for the gradient of their gradient, and that of cumprod is exact at a zero only to
  # first order.
  FIRST_ORDER_ONLY = /cumprod\(T|igamma|local_response|dilation2d|erosion2d|argmax|crop_and|antialias|lanczos|gaussian|
                      mitchell|quant|block_lstm|\[\[0,\ 0\],\ \[1,\ 0\],\ \[0,\ 1/x

  OBJECTIVES.each do |source, objective|
    define_method(:"test_#{source}") do
      assert_slope objective
      next if FIRST_ORDER_ONLY.match?(source)

      assert_slope Objective.new(objective.point) { |inputs| objective.slope(inputs) }
    end
  end

  def test_every_rule_is_exercised
    used = []
    trace = TracePoint.new(:call) { |point| used << point.binding.local_variable_get(:type) }
    trace.enable(target: RULES.method(:fetch)) do
      OBJECTIVES.each do |source, objective|
        first = Objective.new(objective.point) { |inputs| objective.slope(inputs) }
        first.slope(objective.point) unless FIRST_ORDER_ONLY.match?(source)
      end
    end

    # The tape's tests cover reading a variable.
    assert_equal %i[ReadVariableOp], (RULES.types - used).sort
  end

  private

  def assert_slope(objective)
    step, tolerance = objective.single? ? [1e-3, 1e-2] : [1e-6, 1e-5]
    expected = objective.numeric_slope(step)
    specs = objective.point.map { |input| Tf::TensorSpec.new([nil] * input.num_dims, input.dtype) }

    assert_close expected, objective.slope(objective.point), tolerance, "eager"
    traced = Tf.function(input_signature: specs) { |*inputs| objective.slope(inputs) }
    assert_close expected, traced.call(*objective.point), tolerance, "traced"
  end
end
