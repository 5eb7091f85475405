# frozen_string_literal: true

module TensorFlow
  module Data
    # A Stream whose elements hold datasets. It has the steps that only pick or order elements.
    class WindowStream < Stream
      # `size` is a lambda.
      def initialize(size = nil, &)
        super(nil, &)
        @size = size
      end

      def size = @size&.call

      %i[spec map filter batch ragged_batch padded_batch bucket unbatch].each do |step|
        define_method(step) do |*|
          invalid!("each window is a dataset, and no tensor; turn them into tensors first, " \
                   "as with interleave(cycle_length: 1) { |window| window.batch(size) }")
        end
      end

      private

      def with_spec(_spec, &) = WindowStream.new(&)
    end
    private_constant :WindowStream
  end
end
