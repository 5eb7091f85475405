# frozen_string_literal: true

module TensorFlow
  module Data
    # Pipelines that start from tensors, from numbers or from several other pipelines.
    module Sources
      extend Dispatch::Support

      class << self
        def slices(tensors)
          return composite_slices(tensors) if Dispatch::Composites.any?(tensors)

          rows = Dispatch::Tuples.rows(tensors)
          spec = row_specs(tensors)
          from_tensors(:TensorSliceDataset, tensors, spec, rows)
        end

        def single(tensors)
          spec = Dispatch::Composites.map(tensors) do |x|
            x.is_a?(Tensor) ? TensorSpec.from_tensor(x) : x.type_spec
          end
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

        def row_specs(tensors) = Dispatch::Composites.map(tensors) { CompositeRows.row_spec(_1) }

        def composite_slices(tensors)
          encoded = Dispatch::Scope.eagerly do
            Dispatch::Composites.map(tensors) { |x| CompositeRows.encode_rows(x) }
          end
          slices(encoded).decode(row_specs(tensors), stacked: false)
        end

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
