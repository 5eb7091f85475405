# frozen_string_literal: true

module TensorFlow
  module Keras
    # Finds NaN and infinity in data, where one such value would spread to every weight.
    module Finite
      extend Dispatch::Support

      class << self
        # The first such value in words, or nil. `data` is any structure of tensors with a row for each sample.
        def problem(data, what)
          x = Dispatch::Structure.flatten(data).find { |part| part && float?(part) && !sound?(part) } or return
          flat = Tf.reshape(x, [-1])
          index = Math.argmin(cast_to(Math.is_finite(flat), :int32)).value
          sample = index / product(x.shape.drop(1))
          "#{what} has #{flat[index].value} in sample #{sample}"
        end

        # A scalar tensor.
        def all?(x) = Tf.reduce_all(Math.is_finite(x))

        def refuse(problem) = invalid!("#{problem}, which would spoil the result; drop or replace such values")

        private

        # A finite sum proves it in one quick pass. An infinite one may only have overflowed.
        def sound?(x) = Math.reduce_sum(x).value.finite? || all?(x).value
      end
    end
    private_constant :Finite
  end
end
