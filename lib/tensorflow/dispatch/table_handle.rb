# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Makes the resource tensor of each lookup table, and tells from such a tensor what it stands
    # for. TensorFlow has no op that asks, and an export must make each table again.
    #
    # The tables are anonymous: one lives as long as its handle, and a forked child can use it too.
    class TableHandle
      include Support

      # For each op that makes a named table, the one that makes an anonymous table.
      ANONYMOUS_OPS = {
        HashTableV2: :AnonymousHashTable,
        MutableHashTableV2: :AnonymousMutableHashTable,
        MutableHashTableOfTensorsV2: :AnonymousMutableHashTableOfTensors
      }.freeze

      # The TableHandle of any tensor, or nil unless that is a table's.
      def self.of(tensor) = tensor.instance_variable_get(:@table_handle)

      # `attrs` are `key_dtype`, `value_dtype` and, for a table of vectors, `value_shape`.
      attr_reader :handle, :attrs

      # Makes an empty table now, even inside a trace.
      def initialize(anonymous_op, attrs)
        @anonymous_op = anonymous_op
        @attrs = attrs.dup.freeze
        @handle = Scope.eagerly { op(anonymous_op, @attrs) }
        @handle.instance_variable_set(:@table_handle, self)
      end

      # The op that makes such a table in a saved graph, with `attrs` and a `shared_name`.
      def named_op = ANONYMOUS_OPS.key(@anonymous_op)

      def key_dtype = @attrs[:key_dtype]
      def value_dtype = @attrs[:value_dtype]
      def mutable? = @anonymous_op != :AnonymousHashTable

      # Its keys and its values now, as eager tensors. LookupTableImportV2 takes them back.
      def contents
        Scope.eagerly { op(:LookupTableExportV2, @handle, Tkeys: key_dtype, Tvalues: value_dtype) }
      end
    end
  end
end
