# frozen_string_literal: true

require "set"

module TensorFlow
  module Keras
    module Layers
      # What the layers share that have `adapt`. One that learns constants keeps them in
      # `extras[:learned]`, and a model traces its steps again when that changes.
      module Adapting
        class << self
          # Whether the data comes in batches, and not as one.
          def batched?(data) = (data in Data::Dataset | Enumerator)

          # An Enumerable of no more than `steps` batches, as they were given.
          def batches(data, steps)
            unless steps.nil? || (steps.is_a?(Integer) && steps.positive?)
              Backend.invalid!("steps must be a positive Integer, got #{Backend.brief(steps)}")
            end
            return [data] unless batched?(data)

            steps ? data.take(steps) : data
          end

          # Yields each of the `batches` as a tensor, without any labels, and whether it is all of
          # the data. Rows that make no dense tensor are a batch each.
          def each_batch(data, steps)
            data = data.to_a if data in Range | Set
            data = data.to_enum if rows_apart?(data)
            batches(data, steps).each do |batch|
              next yield Backend.tensor(batch), true unless batched?(data)

              features, = Dispatch::Structure.flatten(Dispatch::Tuples.tensors(batch))
              yield features, false
            end
          end

          # Stands in for the category numbers of a layer that has learned nothing yet. A trace
          # fails only when it runs, so that a model can be wired before `adapt`.
          def unready(inputs, message)
            raise FailedPreconditionError, message unless Dispatch::Scope.current.builder

            Backend.op(:Assert, false, [message])
            Backend.with_dims(Tf.zeros(Backend.shape_of(inputs), dtype: :int64), inputs.shape)
          end

          private

          def rows_apart?(data)
            return data.is_a?(RaggedTensor) unless data.is_a?(Array)

            data.all?(Array) && !data.map(&:size).uniq.one?
          end
        end
      end
      private_constant :Adapting
    end
  end
end
