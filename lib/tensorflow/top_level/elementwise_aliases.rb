# frozen_string_literal: true

# Short names for the commonest elementwise functions of Math.
module TensorFlow
  class << self
    # Another name for {Math.abs}.
    def abs(x) = Tf::Math.abs(x)

    # Another name for {Math.acos}.
    def acos(x) = Tf::Math.acos(x)

    # Another name for {Math.acosh}.
    def acosh(x) = Tf::Math.acosh(x)

    # Another name for {Math.add}.
    def add(x, y, axis: nil) = Tf::Math.add(x, y, axis:)

    # Another name for {Math.add_n}.
    def add_n(inputs) = Tf::Math.add_n(inputs)

    # Another name for {Math.asin}.
    def asin(x) = Tf::Math.asin(x)

    # Another name for {Math.asinh}.
    def asinh(x) = Tf::Math.asinh(x)

    # Another name for {Math.atan}.
    def atan(x) = Tf::Math.atan(x)

    # Another name for {Math.atan2}.
    def atan2(y, x) = Tf::Math.atan2(y, x)

    # Another name for {Math.atanh}.
    def atanh(x) = Tf::Math.atanh(x)

    # Another name for {Math.cos}.
    def cos(x) = Tf::Math.cos(x)

    # Another name for {Math.cosh}.
    def cosh(x) = Tf::Math.cosh(x)

    # Another name for {Math.divide}.
    def divide(x, y, axis: nil) = Tf::Math.divide(x, y, axis:)

    # Another name for {Math.equal}.
    def equal(x, y) = Tf::Math.equal(x, y)

    # Another name for {Math.exp}.
    def exp(x) = Tf::Math.exp(x)

    # Another name for {Math.floor}.
    def floor(x) = Tf::Math.floor(x)

    # Another name for {Math.floordiv}.
    def floordiv(x, y, axis: nil) = Tf::Math.floordiv(x, y, axis:)

    # Another name for {Math.floormod}.
    def floormod(x, y, axis: nil) = Tf::Math.floormod(x, y, axis:)

    # Another name for {Math.greater}.
    def greater(x, y) = Tf::Math.greater(x, y)

    # Another name for {Math.greater_equal}.
    def greater_equal(x, y) = Tf::Math.greater_equal(x, y)

    # Another name for {Math.less}.
    def less(x, y) = Tf::Math.less(x, y)

    # Another name for {Math.less_equal}.
    def less_equal(x, y) = Tf::Math.less_equal(x, y)

    # Another name for {Math.logical_and}.
    def logical_and(x, y) = Tf::Math.logical_and(x, y)

    # Another name for {Math.logical_not}.
    def logical_not(x) = Tf::Math.logical_not(x)

    # Another name for {Math.logical_or}.
    def logical_or(x, y) = Tf::Math.logical_or(x, y)

    # Another name for {Math.maximum}.
    def maximum(x, y, axis: nil) = Tf::Math.maximum(x, y, axis:)

    # Another name for {Math.minimum}.
    def minimum(x, y, axis: nil) = Tf::Math.minimum(x, y, axis:)

    # Another name for {Math.multiply}.
    def multiply(x, y, axis: nil) = Tf::Math.multiply(x, y, axis:)

    # Another name for {Math.negative}.
    def negative(x) = Tf::Math.negative(x)

    # Another name for {Math.not_equal}.
    def not_equal(x, y) = Tf::Math.not_equal(x, y)

    # Another name for {Math.pow}.
    def pow(x, y, axis: nil) = Tf::Math.pow(x, y, axis:)

    # Another name for {Math.round}.
    def round(x) = Tf::Math.round(x)

    # Another name for {Math.scalar_mul}.
    def scalar_mul(scalar, x) = Tf::Math.scalar_mul(scalar, x)

    # Another name for {Math.sigmoid}.
    def sigmoid(x) = Tf::Math.sigmoid(x)

    # Another name for {Math.sign}.
    def sign(x) = Tf::Math.sign(x)

    # Another name for {Math.sin}.
    def sin(x) = Tf::Math.sin(x)

    # Another name for {Math.sinh}.
    def sinh(x) = Tf::Math.sinh(x)

    # Another name for {Math.sqrt}.
    def sqrt(x) = Tf::Math.sqrt(x)

    # Another name for {Math.square}.
    def square(x) = Tf::Math.square(x)

    # Another name for {Math.subtract}.
    def subtract(x, y, axis: nil) = Tf::Math.subtract(x, y, axis:)

    # Another name for {Math.tan}.
    def tan(x) = Tf::Math.tan(x)

    # Another name for {Math.tanh}.
    def tanh(x) = Tf::Math.tanh(x)

    # Another name for {Math.truediv}.
    def truediv(x, y, axis: nil) = Tf::Math.truediv(x, y, axis:)
  end
end
