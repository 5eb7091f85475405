# frozen_string_literal: true

module TensorFlow
  module Data
    # The shapes and values that `padded_batch` pads with. They are matched with an element or its
    # spec only when one is at hand, since a Stream may not be read just to learn its spec.
    class Padding
      include Dispatch::Support

      def initialize(shapes, values)
        @shapes = shapes
        @values = values
      end

      # Whether it may do more than pad to the longest of a batch.
      def sized? = !@shapes.nil?

      def check_against(spec)
        shapes(spec)
        values(spec)
      end

      # The shape for each tensor, with nil where the batch decides.
      def shapes(element)
        items = dense_items(element)
        return items.map { |item| [nil] * rank_of(item) } unless @shapes

        given = built_like(element, @shapes, "padded_shapes")
        items.zip(given).map { |item, shape| checked_shape(item, shape) }
      end

      # The scalar for each tensor.
      def values(element)
        items = dense_items(element)
        given = [@values] * items.size
        if Dispatch::Structure.container?(@values)
          given = built_like(element, @values, "padding_values")
        end
        items.zip(given).map { |item, value| scalar(value, item.dtype) }
      end

      # The element, padded on the axes that have a size.
      def apply(element, shapes = shapes(element))
        items = Dispatch::Structure.flatten(element).zip(shapes, values(element))
        Dispatch::Structure.pack(element, items.map { |item| pad(*item) })
      end

      # One batch of real tensors.
      def stack(elements)
        outline = Dispatch::Composites.outline(elements.first)
        columns = Stacking.columns(elements, outline, "a batch")
        columns = columns.zip(values(elements.first)).map { pad_to_longest(*_1) }
        padded = columns.transpose.map { |row| Dispatch::Structure.pack(outline, row) }
        Stacking.stack(padded, Stacking.open_specs(padded.first))
      end

      private

      def dense_items(element)
        return Dispatch::Structure.flatten(element) unless Dispatch::Composites.any?(element)

        invalid!("a ragged or a sparse tensor cannot be padded; batch takes it as it is")
      end

      def built_like(element, given, name)
        Dispatch::Structure.flatten_like(element, given) ||
          invalid!("#{name} must be built like an element, with an entry for each tensor")
      end

      def checked_shape(item, given)
        return [nil] * rank_of(item) if given.nil?

        sizes = known(given)
        shape = (sizes.is_a?(Array) ? sizes : [sizes]).map do |size|
          Arguments.integer(size, "a size in padded_shapes", min: 0) unless size.nil? || size == -1
        end
        return shape if item.shape.nil? || item.shape.size == shape.size

        invalid!("the padded shape #{shape} does not have the rank of the shape #{item.shape}")
      end

      def scalar(value, dtype)
        Dispatch::Scope.eagerly do
          next Tf.zeros([], dtype:) if value.nil?

          refusals_about("padding_values") { TensorSpec.new([], dtype).convert(value) }
        end
      end

      def pad_to_longest(items, value)
        shapes = items.map(&:shape)
        invalid!("the elements of a batch differ in rank") if shapes.uniq(&:size).size > 1

        longest = shapes.transpose.map(&:max)
        # Stacking reports an odd dtype.
        items.map { |item| item.dtype == value.dtype ? pad(item, longest, value) : item }
      end

      # A size may be a scalar tensor.
      def pad(x, shape, value)
        x = Dispatch::Shapes.enforce([nil] * shape.size, x) unless x.shape
        return x if shape.zip(x.shape).all? { |size, own| size.nil? || size.eql?(own) }

        margins = shape.zip(dims(x)).map { |size, own| [0, size ? margin(size, own) : 0] }
        padded = op(:PadV2, x, margins, value)
        # In a graph these ops may run before the check. They take an element that is too long, so
        # that the error is always the check's.
        padded = op(:Slice, padded, [0] * shape.size, shape.map { |size| size || -1 })
        sizes = shape.zip(x.shape).map { |size, own| size.nil? ? own : known(size) }
        Dispatch::Shapes.enforce(sizes, padded)
      end

      def margin(size, own)
        missing = size - own
        check(missing >= 0, "an element is longer than its padded shape")
        greater_of(missing, 0)
      end
    end
    private_constant :Padding
  end
end
