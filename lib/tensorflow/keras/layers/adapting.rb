# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers share that learn constants with `adapt`. Such a layer keeps them in
      # `extras[:learned]`, and a model traces its steps again when that changes.
      module Adapting
        class << self
          # Whether the data comes in batches, and not as one.
          def batched?(data) = data in Data::Dataset | Enumerator

          # Yields each batch as a tensor, without any labels, but no more than `steps` of them.
          def each_batch(data, steps)
            unless steps.nil? || (steps.is_a?(Integer) && steps.positive?)
              Backend.invalid!("steps must be a positive Integer, got #{Backend.brief(steps)}")
            end
            return yield Backend.tensor(data) unless batched?(data)

            (steps ? data.take(steps) : data).each do |batch|
              features, = Dispatch::Structure.flatten(Dispatch::Tuples.tensors(batch))
              yield features
            end
          end

          # Stands in for the category numbers of a layer that has learned nothing yet. A trace
          # fails only when it runs, so that a model can be wired before `adapt`.
          def unready(inputs, message)
            raise FailedPreconditionError, message unless Dispatch::Scope.current.builder

            Backend.op(:Assert, false, [message])
            Backend.with_dims(Tf.zeros(Backend.shape_of(inputs), dtype: :int64), inputs.shape)
          end
        end
      end
      private_constant :Adapting
    end
  end
end
