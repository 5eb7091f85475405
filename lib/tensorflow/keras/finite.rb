# frozen_string_literal: true

module TensorFlow
  module Keras
    # Finds NaN and infinity in data, where one such value would spread to every weight.
    module Finite
      class << self
        # The first such value in words, or nil. `data` is any structure of tensors with a row for
        # each sample, and `what` names it.
        def problem(data, what)
          x = Dispatch::Structure.flatten(data).find { |part| part && spoilt?(part) }
          return unless x

          flat = Tf.reshape(x, [-1])
          index = Math.argmin(Tf.cast(Math.is_finite(flat), :int32)).value
          sample = index / Backend.product(x.shape.drop(1))
          "#{what} has #{flat[index].value} in sample #{sample}"
        end

        # A scalar tensor.
        def all?(x) = Tf.reduce_all(Math.is_finite(x))

        def check(data, what)
          found = problem(data, what)
          refuse(found) if found
        end

        def refuse(problem)
          raise InvalidArgumentError,
                "#{problem}, which would spoil the result; drop or replace such values"
        end

        private

        # A finite sum clears it in one quick pass. An infinite one may only have overflowed.
        def spoilt?(x) = Backend.float?(x) && !Math.reduce_sum(x).value.finite? && !all?(x).value
      end
    end
    private_constant :Finite
  end
end
