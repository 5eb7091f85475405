# frozen_string_literal: true

module TensorFlow
  module Data
    # The steps that gather elements into groups, or take groups apart.
    class Stream
      def padded_batch(size, drop_remainder, padding)
        padding.check_against(@spec) if @spec
        Stream.new do |out|
          group = []
          each do |element|
            group << (padding.sized? ? padding.apply(element) : element)
            out << padding.stack(group.shift(size)) if group.size == size
          end
          out << padding.stack(group) unless drop_remainder || group.empty?
        end
      end

      def bucket(buckets, drop_remainder)
        place = bucket_placer(buckets)
        Stream.new do |out|
          groups = buckets.batch_sizes.map { [] }
          each do |element|
            number, padded = place.call(element)
            group = groups[number.value] << padded
            size = buckets.batch_sizes[number.value]
            out << stack_bucket(group.shift(size), buckets) if group.size == size
          end
          groups.reject(&:empty?).each { out << stack_bucket(_1, buckets) } unless drop_remainder
        end
      end

      def unbatch
        rows = @spec && Dispatch::Composites.map(@spec) { |spec| CompositeRows.row_spec(spec) }
        Stream.new(rows) do |out|
          each { |batch| each_row(batch) { |element| out << element } }
        end
      end

      def enumerate(start)
        with_spec(@spec && [TensorSpec.new([], :int64), @spec]) do |out|
          count = start - 1
          each { |element| out << [tensor(count += 1, :int64), element] }
        end
      end

      private

      # Starting a pass for each batch would cost more than reading its rows.
      def each_row(batch, &)
        return Sources.slices(batch).each(&) if Dispatch::Composites.any?(batch)

        Dispatch::Tuples.rows(batch).times do |row|
          yield Dispatch::Scope.eagerly { Dispatch::Structure.map(batch) { Tf.gather(_1, row) } }
        end
      end

      # One trace serves all elements, so that the spec and not an element says which sizes vary.
      # Without a declared spec, all do.
      def bucket_placer(buckets)
        functions = {}
        lambda do |element|
          specs = @spec || Stacking.open_specs(element)
          functions[specs] ||= Function.new(input_signature: [specs]) { |x| buckets.place(x) }
          functions[specs].call(element)
        end
      end

      def stack_bucket(group, buckets)
        buckets.padding ? buckets.padding.stack(group) : stack(group, :itself.to_proc)
      end
    end
  end
end
