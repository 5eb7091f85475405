# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # One pass of a dataset, kept in memory, from which `split_dataset` picks its parts.
      #
      # Elements of one shape are kept as columns, since a Ruby object for each is far slower.
      class StoredElements
        ELEMENTS_PER_READ = 4096

        attr_reader :size

        def initialize(dataset)
          @spec = dataset.element_spec
          if one_shape?
            @columns = Dispatch::Scope.eagerly { read_columns(dataset) }
            @size = @columns.empty? ? 0 : @columns.first.shape.first
          else
            @elements = dataset.to_a
            @size = @elements.size
          end
        end

        # A dataset of the elements at those places, in that order.
        def dataset_at(places)
          if @elements
            chosen = places.map { |place| @elements[place] }
            return Data::Dataset.from_enumerable(chosen, output_signature: @spec)
          end
          chosen = Dispatch::Scope.eagerly { @columns.map { |column| Tf.gather(column, places) } }
          Data::Dataset.from_tensor_slices(Dispatch::Structure.pack(@spec, chosen))
        end

        private

        def one_shape?
          specs = Dispatch::Composites.flatten(@spec)
          specs.all? { |spec| spec.is_a?(TensorSpec) && spec.shape&.all? }
        end

        def read_columns(dataset)
          batches = dataset.batch(ELEMENTS_PER_READ).to_a
          parts = batches.map { |batch| Dispatch::Composites.flatten(batch) }
          parts.transpose.map { |column| Tf.concat(column, axis: 0) }
        end
      end
      private_constant :StoredElements
    end
  end
end
