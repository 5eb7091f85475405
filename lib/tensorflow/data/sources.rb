# frozen_string_literal: true

module TensorFlow
  module Data
    # Pipelines that start from tensors, from numbers or from several other pipelines.
    module Sources
      extend Dispatch::Support

      class << self
        def slices(tensors)
          rows = Dispatch::Tuples.rows(tensors)
          spec = Dispatch::Structure.map(tensors) { |x| TensorSpec.new(x.shape.drop(1), x.dtype) }
          from_tensors(:TensorSliceDataset, tensors, spec, rows)
        end

        def single(tensors)
          spec = Dispatch::Structure.map(tensors) { |x| TensorSpec.from_tensor(x) }
          from_tensors(:TensorDataset, tensors, spec, 1)
        end

        def range(start, stop, step, dtype)
          max_size = -> { numbers_in_range(start, stop, step) }
          Pipeline.new(TensorSpec.new([], dtype), max_size:) do |attrs|
            op(:RangeDataset, start, stop, step, attrs)
          end
        end

        def zip(pipelines)
          parts = Dispatch::Structure.flatten(pipelines)
          spec = Dispatch::Structure.map(pipelines, &:spec)
          Pipeline.new(spec, max_size: -> { parts.map(&:max_size).min }) do |attrs, pass|
            op(:ZipDataset, parts.map { |part| part.build(pass) }, attrs)
          end
        end

        private

        def from_tensors(type, tensors, spec, size)
          inputs = Dispatch::Structure.flatten(tensors)
          Pipeline.new(spec, max_size: -> { size }) do |attrs|
            op(type, inputs, attrs.slice(:output_shapes))
          end
        end

        # TensorFlow counts them, since a bound may be a tensor.
        def numbers_in_range(start, stop, step)
          range(start, stop, step, :int64).size || Float::INFINITY
        end
      end
    end
    private_constant :Sources
  end
end
