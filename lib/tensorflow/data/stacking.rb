# frozen_string_literal: true

module TensorFlow
  module Data
    # Makes a batch of a Stream's elements.
    module Stacking
      extend Dispatch::Support

      class << self
        # An element's specs. Every dimension is left open, since later elements may differ.
        def open_specs(element)
          Dispatch::Composites.map(element) do |x|
            shape = [nil] * x.shape.size
            x.is_a?(Tensor) ? TensorSpec.new(shape, x.dtype) : x.type_spec.with_shape(shape)
          end
        end

        def stack(elements, specs)
          outline = Dispatch::Composites.outline(specs)
          pairs = Dispatch::Composites.flatten(specs).zip(columns(elements, outline, "a batch"))
          Dispatch::Structure.pack(outline, pairs.map { |spec, items| stack_column(spec, items) })
        end

        # For each leaf of the outline, what the elements have there. `group` is for the message.
        def columns(elements, outline, group)
          rows = elements.map { |element| Dispatch::Structure.flatten_like(outline, element) }
          invalid!("the elements of #{group} differ in structure") unless rows.all?

          rows.transpose
        end

        private

        def stack_column(spec, items)
          if items.uniq(&:dtype).size > 1
            invalid!("the elements of a batch differ in dtype; " \
                     "give from_enumerable an output_signature:")
          end
          return Tf.stack(items) if spec.is_a?(TensorSpec)

          encoded = Tf.stack(items.map { |item| CompositeRows.encode(spec, item) })
          CompositeRows.decode(CompositeRows.batch_spec(spec, nil), encoded, stacked: true)
        end
      end
    end
    private_constant :Stacking
  end
end
