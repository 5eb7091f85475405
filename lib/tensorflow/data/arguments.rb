# frozen_string_literal: true

module TensorFlow
  module Data
    # Checks the arguments of Dataset's methods, and puts them in the form that both engines take.
    module Arguments
      MAX_INTEGER = 2**62

      class << self
        # An Integer, from one or from a scalar tensor. With `min: nil` it may have any size.
        def integer(value, name, min:)
          value = value.value if value.is_a?(Tensor)
          return value if value.is_a?(Integer) && (min.nil? || value.between?(min, MAX_INTEGER))

          wanted = min ? "an Integer of at least #{min}" : "an Integer"
          raise InvalidArgumentError, "#{name} must be #{wanted}, got #{value.inspect[0, 40]}"
        end

        # Start, stop and step.
        def range_bounds(bounds)
          case bounds
          in [stop] then [0, stop, 1]
          in [start, stop] then [start, stop, 1]
          in [_, _, _] then bounds
          else raise ArgumentError, "range takes 1 to 3 bounds, got #{bounds.size}"
          end
        end

        # One structure of tensors. Several values make a tuple.
        def tensors(values, sliced:)
          tensors = Dispatch::Scope.eagerly do
            values.map { |value| Dispatch::Tuples.tensors(value, sliced:, composites: true) }
          end
          values.size == 1 ? tensors.first : tensors
        end

        # The same containers, with each dataset's engine in its place. Structure itself would not
        # look into a Struct of datasets, since that holds no tensor.
        def engines(datasets, depth = 0)
          return datasets.engine if datasets.is_a?(Dataset)

          Dispatch::Structure.check_depth(depth)
          kinds = Dispatch::Structure::Kinds
          kind = kinds.of(datasets) || kinds.record_kind(datasets)
          raise InvalidArgumentError, "zip takes datasets, got #{datasets.class}" unless kind

          kind.rebuild(datasets) { |item| engines(item, depth + 1) }
        end

        # `taker` starts the message for anything but a dataset.
        def engine(dataset, taker)
          return dataset.engine if dataset.is_a?(Dataset)

          raise InvalidArgumentError, "#{taker} a Dataset, got #{dataset.class}"
        end

        # A lambda of one element. A block takes a tuple apart by itself, and a lambda does not.
        def element_function(block)
          raise ArgumentError, "this needs a block" unless block

          takes_items = block.lambda? && block.arity > 1
          lambda do |element|
            takes_items && element.is_a?(Array) ? block.call(*element) : block.call(element)
          end
        end

        # A lambda that gives the two seeds of the next pass.
        def seed_source(seed, reshuffle:)
          source = seed ? seeds_from(seed) : -> { random_seeds }
          return source if reshuffle

          fixed = source.call
          -> { fixed }
        end

        private

        def seeds_from(seed)
          random = ::Random.new(integer(seed, "seed", min: nil))
          -> { Array.new(2) { random.rand(1...MAX_INTEGER) } }
        end

        # Drawn by TensorFlow, so that they follow `Tf::Random.set_seed`.
        def random_seeds
          Dispatch::Scope.eagerly do
            Random.uniform([2], minval: 1, maxval: MAX_INTEGER, dtype: :int64).value
          end
        end
      end
    end
    private_constant :Arguments
  end
end
