# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # One use of `tensor[...]`: a strided slice, then a gather or a mask for each index that is a list.
    # Lists select along their own axes, independently of each other.
    class Index
      include Dispatch::Support
      extend Dispatch::Support

      ONE_ROW = {shrink_axis_mask: 1}.freeze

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
        @bounds = []
        @masks = Hash.new(0)
        @selections = []
        @axis = @result_axis = 0
      end

      def result
        check_count
        @indices.each { |index| add(index) }
        sliced = @indices.all?(true) ? @source : op(:StridedSlice, @source, *@bounds.transpose, @masks)
        @selections.reverse.reduce(sliced) { |tensor, (index, axis)| select(tensor, index, axis) }
      end

      private

      def list?(index) = index.is_a?(Array) || tensor?(index) || Dispatch::NumoBridge.array?(index)

      def list_tensor(index)
        result = index == [] ? tensor(index, :int32) : tensor(index)
        return result if result.dtype == :bool

        invalid!("an index tensor holds integers or bools, not #{result.dtype}") unless integer?(result)
        result.dtype == :int32 ? result : cast_to(result, :int64)
      end

      def axes_taken(index)
        return 0 if index.nil? || index == :ellipsis

        index.is_a?(Tensor) && index.dtype == :bool ? rank_of(ranked(index, 1.., "a mask")) : 1
      end

      def check_count
        @taken = @indices.sum { |index| axes_taken(index) }
        invalid!("#{@taken} indices are too many for shape #{@source.shape}") if @taken > (@source.num_dims || @taken)
        return if @indices.size <= 30 && @indices.count(:ellipsis) <= 1

        invalid!("a tensor takes at most 30 indices, with one :ellipsis")
      end

      def add(index)
        case index
        when Integer then add_position(index)
        when Range then add_range(index, 1)
        when Enumerator::ArithmeticSequence then add_range(index, index.step)
        when true then add_range(nil..nil, 1)
        when nil then push([0, 0, 1], [:new_axis_mask], 0, 1)
        when :ellipsis then ((@source.num_dims || @taken) - @taken).then { push([0, 0, 1], [:ellipsis_mask], _1, _1) }
        when Tensor then add_selection(index)
        else invalid!("cannot index a tensor with #{brief(index)}")
        end
      end

      def push(bounds, masks, axes, result_axes)
        masks.each { |mask| @masks[mask] |= 1 << @bounds.size }
        @bounds << bounds
        @axis += axes
        @result_axis += result_axes
      end

      def add_position(index)
        size = @source.shape&.at(@axis)
        if size && !(-size...size).cover?(index)
          invalid!("index #{index} is out of range for axis #{@axis} of shape #{@source.shape}")
        end
        push([index, index + 1, 1], [:shrink_axis_mask], 1, 0)
      end

      def add_range(range, step)
        first = range.begin
        last = range.end
        unless step.is_a?(Integer) && step != 0 && [first, last].all? { _1.nil? || _1.is_a?(Integer) || tensor?(_1) }
          invalid!("a range in an index needs Integers, got #{range.inspect}")
        end
        last = exclusive_end(last, step) unless last.nil? || range.exclude_end?
        push([first || 0, last || 0, step], [(:begin_mask unless first), (:end_mask unless last)].compact, 1, 1)
      end

      # One step past the last element in either direction is no index, but the open end.
      def exclusive_end(last, step)
        final = step.positive? ? -1 : 0
        direction = step <=> 0
        return Tf.where(last.eq(final), direction * ((2**31) - 1), last + direction) if tensor?(last)

        last + direction unless last == final
      end

      def add_selection(index)
        rank_of(@source) if @masks.key?(:ellipsis_mask)
        @selections << [index, @result_axis]
        axes_taken(index).times { add_range(nil..nil, 1) }
      end

      def select(tensor, index, axis)
        return Tf.boolean_mask(tensor, index, axis:) if index.dtype == :bool

        size = tensor.shape&.at(axis) || cast_to(Tf.shape(tensor)[axis], index.dtype)
        Tf.gather(tensor, Tf.where(index < 0, index + size, index), axis:)
      end
    end
  end
end
