# frozen_string_literal: true

module TensorFlow
  module Keras
    # Holding data out.
    module Utils
      class << self
        # Two datasets, of the first and of the last elements. Each size is a count, or a share
        # between 0 and 1, and one that is left out is the rest.
        #
        # `dataset` is a dataset, records, `[x, y]`, `[x, y, weights]`, or one value for
        # `Dataset.from_tensor_slices`. A dataset is read once into memory, so the two never overlap
        # even if it shuffles. Its batches stay whole, so split before `batch`.
        #
        # @example
        #   left, right = Tf::Keras::Utils.split_dataset([%w[a b c], [0, 1, 0]], right_size: 1)
        #   left.to_a # => [["a", 0], ["b", 1]]
        #   right.to_a # => [["c", 0]]
        def split_dataset(dataset, left_size: nil, right_size: nil, shuffle: false, seed: nil)
          Backend.invalid!("pass left_size: or right_size:") unless left_size || right_size
          dataset = dataset_of(dataset) unless dataset.is_a?(Data::Dataset)
          Backend.invalid!("cannot split an endless dataset") if dataset.cardinality&.infinite?
          stored = StoredElements.new(dataset)
          left, right = split_sizes(left_size, right_size, stored.size)
          places = shuffle ? Arguments.shuffled_places(stored.size, seed) : [*0...stored.size]
          [stored.dataset_at(places.first(left)), stored.dataset_at(places.last(right))]
        end

        private

        def dataset_of(data)
          return Data::Dataset.from_records(data) if records?(data)

          # Two columns of one type would otherwise be a table of two rows.
          columns = data.is_a?(Array) && data.size.between?(2, 3) && data.all?(Enumerable)
          return Data::Dataset.from_tensor_slices(data) unless columns
          return Data::Dataset.from_tensor_slices(*data) unless records?(data.first)

          labelled_records(*data)
        end

        # A Hash of nothing but lists holds columns, as in `[{age: ages}, labels]`.
        def records?(data)
          first = data.first if data.is_a?(Array)
          return false if first.is_a?(Hash) && first.each_value.all?(Array)

          Dispatch::Records.list?(data)
        end

        def labelled_records(records, *lists)
          if !records.is_a?(Array) || lists.any? { |list| list.to_a.size != records.size }
            Backend.invalid!("a list of labels needs an Array of as many records; for a " \
                             "relation, split Dataset.from_records(records, label:)")
          end
          lists = lists.map { |list| Data::Dataset.from_tensor_slices(list) }
          Data::Dataset.zip(Data::Dataset.from_records(records), *lists)
        end

        def split_sizes(left_size, right_size, total)
          left = split_size(left_size, "left_size", total)
          right = split_size(right_size, "right_size", total) || (total - left)
          left ||= total - right
          # Two shares that make a whole can both round up, as halves of 7 do.
          right = total - left if whole?(left_size, right_size)
          return [left, right] if left.positive? && right.positive? && left + right <= total

          Backend.invalid!("cannot split #{total} elements into #{left} and #{right}")
        end

        def whole?(*sizes) = sizes.all? { |size| size in Float | Rational } && sizes.sum == 1

        def split_size(size, name, total)
          return size if size in nil | Integer
          return (size * total).round(half: :even) if (size in Float | Rational) && size.abs < 1

          Backend.invalid!("#{name} must be an Integer or a share below 1, got #{size.inspect}")
        end
      end
    end
  end
end
