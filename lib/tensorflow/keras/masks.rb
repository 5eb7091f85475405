# frozen_string_literal: true

require_relative "call_context"

module TensorFlow
  module Keras
    # The masks that tensors carry from layer to layer. A mask is a bool tensor that is false at the
    # steps to skip. A KerasTensor carries the spec of its future mask.
    module Masks
      SLOT = :@__tensorflow_mask__

      class << self
        # nil for anything that carries none.
        def of(x) = (x.instance_variable_get(SLOT) if x in Tensor | KerasTensor)

        # A mask or nil for each tensor, in the same structure.
        def of_all(structure) = Dispatch::Structure.map(structure) { |x| of(x) }

        def any_on?(value)
          return value.any? { |item| any_on?(item) } if value in Array
          return !of(value).nil? if value in Tensor

          Dispatch::Structure.flatten(value).any? { |x| of(x) }
        end

        # A tensor with x's values that carries the mask. x may be in use elsewhere, so it stays as
        # it is.
        def attach(x, mask)
          return x if mask.nil? || of(x).equal?(mask)

          CallContext.current&.count_mask
          put(Tf.identity(x), Backend.cast_to(mask, :bool))
        end

        # As `attach`, for the tensors of a structure in order. The block may spare some of them.
        def attach_all(structure, masks)
          remaining = several?(masks) ? Dispatch::Structure.flatten(masks).dup : [masks]
          Dispatch::Structure.map(structure) do |x|
            mask = remaining.shift
            x.nil? || (block_given? && yield(x)) ? x : attach(x, mask)
          end
        end

        # `converted`, with the mask of the value that it was made from.
        def keep(original, converted) = attach(converted, of(original))

        # Changes x itself.
        def put(x, mask) = x.tap { x.instance_variable_set(SLOT, mask) }

        # Changes x itself.
        def remove(x) = (put(x, nil) if of(x) && !x.frozen?)

        # A mask of steps with a last axis, so that it covers their features.
        def over_features(mask) = Tf.expand_dims(Backend.cast_to(mask, :bool), -1)

        # x with `filler` at the masked steps.
        def fill(x, mask, filler = 0)
          mask ? Tf.where(over_features(mask), x, Backend.cast_to(filler, x.dtype)) : x
        end

        # Refuses a mask that lacks one flag for each step of x.
        def check_steps(x, mask)
          shape = Backend.tensor(mask).shape
          return if !shape || !x.shape || shape.size == x.shape.size - 1

          Backend.invalid!("the mask must have one axis less than the input of shape #{x.shape}, " \
                           "got shape #{shape}")
        end

        private

        # An Array of true and false is one mask.
        def several?(masks)
          Dispatch::Structure.container?(masks) &&
            Dispatch::Structure.flatten(masks).any? { |mask| mask in Tensor | nil }
        end
      end
    end
    private_constant :Masks
  end
end
