# frozen_string_literal: true

module TensorFlow
  module Lookup
    # TensorFlow's table behind a StaticHashTable, and the ops on it.
    class FixedTable < Dispatch::TableHandle
      # An int64 scalar.
      attr_reader :size

      def initialize(keys, values)
        super(:AnonymousHashTable, {key_dtype: keys.dtype, value_dtype: values.dtype})
        Dispatch::Scope.eagerly do
          op(:LookupTableImportV2, handle, keys, values)
          @size = op(:LookupTableSizeV2, handle)
        end
      end

      # TensorFlow infers no shape through a captured table. Nor does it know that this one never
      # changes, which lets a loop's gradient look the keys up again.
      def find(keys, default, name)
        hints = Operation.hints(name:, shapes: [keys.shape], repeatable: true)
        Dispatch::Scope.current.dispatch(bind_op(:LookupTableFindV2, handle, keys, default), hints)
      end
    end
    private_constant :FixedTable
  end
end
