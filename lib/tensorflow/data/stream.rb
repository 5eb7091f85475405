# frozen_string_literal: true

module TensorFlow
  module Data
    # A dataset that comes from Ruby. TensorFlow's threads never call Ruby, so its steps run here, on the caller's
    # thread, which also keeps a database cursor on its own connection.
    class Stream
      include Dispatch::Support

      class << self
        def converting(source, signature)
          new(signature) do |out|
            source.call.each do |*values|
              value = values.size == 1 ? values.first : values
              out << Dispatch::Scope.eagerly { signature ? conform(signature, value) : Dispatch::Tuples.tensors(value) }
            end
          end
        end

        def zip(engines)
          new do |out|
            cursors = Dispatch::Structure.flatten(engines).map { |engine| Concurrency::Cursor.new(engine) }
            while (elements = next_of_each(cursors))
              out << Dispatch::Structure.pack(engines, elements)
            end
          ensure
            cursors&.each(&:close)
          end
        end

        private

        # nil as soon as one has ended.
        def next_of_each(cursors) = cursors.map { |cursor| cursor.next or return nil }

        def conform(signature, value)
          values = Dispatch::Structure.flatten_like(signature, value)
          raise InvalidArgumentError, "an element does not match #{signature}" unless values

          Dispatch::Structure.pack(signature, Dispatch::Structure.flatten(signature).zip(values).map { |spec, item| spec.convert(item) })
        end
      end

      def initialize(spec = nil, &)
        @spec = spec
        @elements = Enumerator.new(&)
      end

      def each(&) = @elements.each(&)
      def size = nil

      # Unless it was declared, it is read off the first element, with every dimension left open.
      def spec
        @spec ||= Dispatch::Structure.map(@elements.first || invalid!("an empty dataset has no element_spec")) do |tensor|
          TensorSpec.new([nil] * tensor.num_dims, tensor.dtype)
        end
      end

      def map(block, _parallel)
        function = Function.new(reduce_retracing: true) { |element| Dispatch::Tuples.tensors(block.call(element)) }
        Stream.new { |out| each { |element| out << function.call(element) } }
      end

      def filter(block)
        function = Function.new(reduce_retracing: true) do |element|
          ranked(tensor(block.call(element), :bool), 0, "a filter's result")
        end
        alike { |out| each { |element| out << element if function.call(element).value } }
      end

      def shuffle(size, seeds, _reshuffle)
        alike do |out|
          random = ::Random.new(seeds.call.sum)
          buffer = []
          each { |element| out << take_any(buffer, random) if buffer.push(element).size >= size }
          out << take_any(buffer, random) until buffer.empty?
        end
      end

      def batch(size, drop)
        Stream.new do |out|
          # each_slice would allocate the whole size up front.
          group = []
          each do |element|
            group << element
            out << stack(group.shift(size)) if group.size == size
          end
          out << stack(group) unless drop || group.empty?
        end
      end

      # An Enumerable that can be read only once ends the repetition, which would otherwise spin for good.
      def repeat(count)
        passes = count.negative? ? 1.step : count.times
        alike do |out|
          passes.each do
            empty = true
            each do |element|
              empty = false
              out << element
            end
            break if empty
          end
        end
      end

      def take(count) = count.negative? ? self : alike { |out| @elements.lazy.take(count).each { out << _1 } }
      def skip(count) = count.negative? ? take(0) : alike { |out| @elements.lazy.drop(count).each { out << _1 } }
      def prefetch(_size) = self

      def shard(count, index)
        alike { |out| @elements.each_with_index { |element, at| out << element if at % count == index } }
      end

      def cache(filename)
        raise UnimplementedError, "a dataset from an Enumerable can be cached only in memory" unless filename.empty?

        kept = nil
        alike do |out|
          next kept.each { |element| out << element } if kept

          kept = @elements.map { |element| element.tap { out << element } }
        end
      end

      private

      def alike(&) = Stream.new(@spec, &)

      def take_any(buffer, random)
        index = random.rand(buffer.size)
        buffer[index], buffer[-1] = buffer[-1], buffer[index]
        buffer.pop
      end

      def stack(group)
        rows = group.map do |element|
          Dispatch::Structure.flatten_like(group.first, element) or invalid!("the elements of a batch differ in structure")
        end
        if rows.transpose.any? { |tensors| tensors.uniq(&:dtype).size > 1 }
          invalid!("the elements of a batch differ in dtype; give from_enumerable an output_signature:")
        end
        Dispatch::Structure.pack(group.first, rows.transpose.map { |tensors| Tf.stack(tensors) })
      end
    end
    private_constant :Stream
  end
end
