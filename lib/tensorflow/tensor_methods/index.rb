# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # One use of `tensor[...]`: a strided slice, then a gather or a mask for each index that is a
    # list. Lists select along their own axes, independently of each other.
    class Index
      include Dispatch::Support
      extend Dispatch::Support

      ONE_ROW = {shrink_axis_mask: 1}.freeze
      # Each index takes one bit of the op's masks.
      MAX_INDICES = 30
      BEYOND_ANY_AXIS = (2**31) - 1

      # `tensor[7]` is the commonest index, and needs none of the bookkeeping.
      def self.apply(source, indices)
        row = indices.first
        rows = source.shape&.first if indices.size == 1 && row.is_a?(Integer)
        return new(source, indices).result unless rows && row < rows && row >= -rows

        op(:StridedSlice, source, [row], [row + 1], [1], ONE_ROW)
      end

      def initialize(source, indices)
        @source = source
        @indices = indices.map { |index| list?(index) ? list_tensor(index) : index }
        # The strided slice: a start, an end and a step for each entry, and its masks by name.
        @bounds = []
        @masks = Hash.new(0)
        # Each list, with its axis in the result of that slice.
        @selections = []
        # Where the next index applies.
        @source_axis = @result_axis = 0
      end

      def result
        @named_axes = @indices.sum { |index| axes_named_by(index) }
        check_count
        @indices.each { |index| add(index) }
        # From the last, since a selection can move the axes behind it.
        @selections.reverse.reduce(sliced) { |tensor, (index, axis)| select(tensor, index, axis) }
      end

      private

      def list?(index) = index.is_a?(Array) || tensor?(index) || Dispatch::NumoBridge.array?(index)

      def list_tensor(index)
        list = index == [] ? tensor(index, :int32) : tensor(index)
        return list if list.dtype == :bool || list.dtype == :int32
        return cast_to(list, :int64) if integer?(list)

        invalid!("an index tensor holds integers or bools, not #{list.dtype}")
      end

      def axes_named_by(index)
        return 0 if index.nil? || index == :ellipsis

        index.is_a?(Tensor) && index.dtype == :bool ? rank_of(ranked(index, 1.., "a mask")) : 1
      end

      # How many axes no index names. With an unknown rank, there may be none.
      def spare_axes = (@source.num_dims || @named_axes) - @named_axes

      def check_count
        invalid!("#{@named_axes} indices are too many for shape #{@source.shape}") if spare_axes < 0
        return if @indices.size <= MAX_INDICES && @indices.count(:ellipsis) <= 1

        invalid!("a tensor takes at most #{MAX_INDICES} indices, with one :ellipsis")
      end

      def add(index)
        case index
        when Integer then add_position(index)
        when Range then add_range(index, 1)
        when Enumerator::ArithmeticSequence then add_range(index, index.step)
        when true then add_whole_axis
        when nil then add_new_axis
        when :ellipsis then add_ellipsis
        when Tensor then add_selection(index)
        else invalid!("cannot index a tensor with #{brief(index)}")
        end
      end

      def add_entry(bounds, masks, source_axes:, result_axes:)
        masks.each { |mask| @masks[mask] |= 1 << @bounds.size }
        @bounds << bounds
        @source_axis += source_axes
        @result_axis += result_axes
      end

      def add_whole_axis = add_range(nil..nil, 1)
      def add_new_axis = add_entry([0, 0, 1], [:new_axis_mask], source_axes: 0, result_axes: 1)

      def add_ellipsis
        add_entry([0, 0, 1], [:ellipsis_mask], source_axes: spare_axes, result_axes: spare_axes)
      end

      def add_position(index)
        size = @source.shape&.at(@source_axis)
        if size && !(-size...size).cover?(index)
          invalid!("index #{index} is out of range for axis #{@source_axis} " \
                   "of shape #{@source.shape}")
        end
        add_entry([index, index + 1, 1], [:shrink_axis_mask], source_axes: 1, result_axes: 0)
      end

      def add_range(range, step)
        first = range.begin
        last = range.end
        valid = step.is_a?(Integer) && step != 0 && bound?(first) && bound?(last)
        invalid!("a range in an index needs Integers, got #{range.inspect}") unless valid

        last = exclusive_end(last, step) unless last.nil? || range.exclude_end?
        add_entry([first || 0, last || 0, step], open_ends(first, last),
                  source_axes: 1, result_axes: 1)
      end

      def bound?(bound) = bound.nil? || bound.is_a?(Integer) || tensor?(bound)

      def open_ends(first, last)
        masks = []
        masks << :begin_mask unless first
        masks << :end_mask unless last
        masks
      end

      # The op leaves its end out, so it needs one step past `last`. Past an axis's final element
      # that would wrap around, as from -1 to 0, so the end is then left open: nil, or a huge index.
      def exclusive_end(last, step)
        final = step.positive? ? -1 : 0
        direction = step <=> 0
        if tensor?(last)
          Tf.where(last.eq(final), direction * BEYOND_ANY_AXIS, last + direction)
        elsif last != final
          last + direction
        end
      end

      def add_selection(index)
        # After an ellipsis, only the rank tells which axis this is. This raises if it is unknown.
        rank_of(@source) if @masks.key?(:ellipsis_mask)
        @selections << [index, @result_axis]
        axes_named_by(index).times { add_whole_axis }
      end

      def sliced
        return @source if @indices.all?(true)

        starts, ends, steps = @bounds.transpose
        op(:StridedSlice, @source, starts, ends, steps, @masks)
      end

      def select(tensor, index, axis)
        return Tf.boolean_mask(tensor, index, axis:) if index.dtype == :bool

        size = tensor.shape&.at(axis) || cast_to(Tf.shape(tensor)[axis], index.dtype)
        from_the_front = Tf.where(index < 0, index + size, index)
        Tf.gather(tensor, from_the_front, axis:)
      end
    end
  end
end
