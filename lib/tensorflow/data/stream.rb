# frozen_string_literal: true

module TensorFlow
  module Data
    # A dataset that comes from Ruby, with the same steps as a Pipeline. TensorFlow's threads never
    # call Ruby, so the steps run on the caller's thread. That also keeps a database cursor on its
    # own connection.
    class Stream
      include Dispatch::Support
      # So that `zip` looks into a Struct of streams.
      include Dispatch::Structure::TensorLike

      class << self
        # `source` is a lambda that gives the Enumerable for one pass.
        def from_source(source, signature)
          outline = Dispatch::Composites.outline(signature)
          specs = Dispatch::Composites.flatten(signature)
          new(signature) do |out|
            source.call.each do |*values|
              value = values.size == 1 ? values.first : values
              out << Dispatch::Scope.eagerly { convert(value, signature, outline, specs) }
            end
          end
        end

        def zip(engines)
          parts = Dispatch::Structure.flatten(engines)
          new do |out|
            cursors = parts.map { |part| Concurrency::Cursor.new(part) }
            while (elements = next_of_each(cursors))
              out << Dispatch::Structure.pack(engines, elements)
            end
          ensure
            cursors&.each(&:close)
          end
        end

        private

        # nil as soon as one has ended, without reading the rest.
        def next_of_each(cursors)
          cursors.map do |cursor|
            element = cursor.next
            break unless element

            element
          end
        end

        def convert(value, signature, outline, specs)
          return Dispatch::Tuples.tensors(value, composites: true) unless signature

          values = Dispatch::Structure.flatten_like(outline, value)
          raise InvalidArgumentError, "an element does not match #{signature}" unless values

          tensors = specs.zip(values).map { |spec, item| spec.convert(item) }
          Dispatch::Structure.pack(outline, tensors)
        end
      end

      # The block writes the elements of one pass, as that of `Enumerator.new` does.
      def initialize(spec = nil, &)
        @spec = spec
        @elements = Enumerator.new(&)
      end

      def each(&) = @elements.each(&)
      def size = nil
      def spec = @spec ||= spec_of_first_element

      def map(block, _parallel)
        function = Function.new(reduce_retracing: true) do |element|
          Dispatch::Tuples.tensors(block.call(element), composites: true)
        end
        Stream.new do |out|
          each { |element| out << function.call(element) }
        end
      end

      def filter(block)
        predicate = Function.new(reduce_retracing: true) do |element|
          ranked(tensor(block.call(element), :bool), 0, "a filter's result")
        end
        with_same_spec do |out|
          each { |element| out << element if predicate.call(element).value }
        end
      end

      def shuffle(size, seeds, _reshuffle)
        with_same_spec do |out|
          random = ::Random.new(seeds.call.sum)
          buffer = []
          each do |element|
            buffer << element
            out << take_any(buffer, random) if buffer.size >= size
          end
          out << take_any(buffer, random) until buffer.empty?
        end
      end

      def batch(size, drop_remainder) = batches(size, drop_remainder, &:itself)

      def ragged_batch(size, drop_remainder, row_splits_dtype)
        batches(size, drop_remainder) { CompositeRows.ragged_specs(_1, row_splits_dtype) }
      end

      def repeat(count)
        rounds = count.negative? ? 1.step : count.times
        with_same_spec do |out|
          rounds.each do
            empty = true
            each do |element|
              empty = false
              out << element
            end
            # Otherwise a source that can be read only once would spin here for good.
            break if empty
          end
        end
      end

      def take(count)
        return self if count.negative?

        with_same_spec do |out|
          @elements.lazy.take(count).each { |element| out << element }
        end
      end

      def skip(count)
        return take(0) if count.negative?

        with_same_spec do |out|
          @elements.lazy.drop(count).each { |element| out << element }
        end
      end

      def prefetch(_size) = self

      def shard(count, index)
        with_same_spec do |out|
          @elements.each_with_index { |element, place| out << element if place % count == index }
        end
      end

      def cache(filename)
        unless filename.empty?
          raise UnimplementedError,
                "a dataset that runs in Ruby, such as one from an Enumerable or a CSV file, " \
                "can be cached only in memory"
        end

        kept = nil
        with_same_spec do |out|
          # A pass that is left early never gets to this assignment.
          kept = (kept || @elements).map do |element|
            # The reader may change the Array, Hash or Struct that it is given.
            out << Dispatch::Structure.copy(element)
            element
          end
        end
      end

      private

      def with_spec(spec, &) = Stream.new(spec, &)
      def with_same_spec(&) = with_spec(@spec, &)

      def spec_of_first_element
        first = @elements.first
        first ? Stacking.open_specs(first) : invalid!("an empty dataset has no element_spec")
      end

      # The block gets the specs of the elements, and gives those to stack them by.
      def batches(size, drop_remainder, &specs_for)
        Stream.new do |out|
          # each_slice would allocate the whole size up front.
          group = []
          each do |element|
            group << element
            out << stack(group.shift(size), specs_for) if group.size == size
          end
          out << stack(group, specs_for) unless drop_remainder || group.empty?
        end
      end

      def stack(group, specs_for)
        Stacking.stack(group, specs_for.call(@spec || Stacking.open_specs(group.first)))
      end

      def take_any(buffer, random)
        index = random.rand(buffer.size)
        buffer[index], buffer[-1] = buffer[-1], buffer[index]
        buffer.pop
      end
    end
    private_constant :Stream
  end
end
