# frozen_string_literal: true

module TensorAssertions
  def assert_tensor(value, dtype, tensor)
    assert_equal [value, dtype], [tensor.value, tensor.dtype]
  end

  # Either side is a tensor or plain values; both must have one shape.
  def assert_close(expected, actual, tolerance = 1e-5, message = nil)
    shapes = [expected, actual].map { |side| Tf.convert_to_tensor(side).shape }
    assert_equal(*shapes, message)
    wanted, got = [expected, actual].map { |side| [side.respond_to?(:value) ? side.value : side].flatten }
    wrong = wanted.zip(got).reject { |want, have| close?(want, have, tolerance) }
    assert_empty wrong.first(3), "#{message} differs, as [wanted, got]"
  end

  def assert_refused(pattern, error = Tf::InvalidArgumentError, &)
    assert_match pattern, assert_raises(error, &).message
  end

  def gradient_of(*sources)
    tape = Tf::GradientTape.new
    result = tape.record do
      tape.watch(sources)
      yield(*sources)
    end
    tape.gradient(result, sources.size == 1 ? sources.first : sources)
  end

  private

  def close?(want, have, tolerance)
    return want.b == have.b if want.is_a?(String)
    return want == have unless want.is_a?(Float) || want.is_a?(Complex)

    want == have || (want - have).abs <= tolerance * (1 + want.abs) || (want.abs.nan? && have.abs.nan?)
  end
end
