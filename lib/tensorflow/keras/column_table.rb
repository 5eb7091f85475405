# frozen_string_literal: true

require_relative "../dispatch/records"

module TensorFlow
  module Keras
    # Records that come by column, as in a batch of a dataset: a Hash of tensors or Arrays.
    class ColumnTable < Dispatch::Records::Table
      def initialize(columns, first = 0)
        super([], first)
        @columns = Dispatch::Structure.entries(columns).to_h.transform_keys(&:to_s)
      end

      def size = values(names.first).size
      def names = @columns.keys
      def name?(name) = @columns.key?(name)

      def require_names(wanted)
        absent, = wanted - names
        Backend.invalid!("no record has #{absent.inspect}; they have #{names.join(", ")}") if absent
      end

      def values(name)
        column = @columns[name]
        column = Backend.tensor(column).value if column.respond_to?(:shape)
        if column.is_a?(Array)
          column.map { |one| bare(one) }
        else
          [column]
        end
      end

      # A tensor stays one wherever ops can convert it, so this also works in a trace.
      def column(spec)
        x = @columns[spec.name]
        return super unless x.is_a?(Tensor)
        return x unless spec.shape in [_, 1]

        unless x.shape in nil | [] | [_] | [_, 1]
          Backend.invalid!("#{spec.name} must have one value for each record, got shape #{x.shape}")
        end
        x = Tf.reshape(x, [-1, 1]) unless x.shape in [_, 1]
        x.is_a?(SymbolicTensor) || castable?(x, spec.dtype) ? cast(x, spec) : super
      end

      private

      # Any other goes through Ruby, which converts it or names the record that is wrong.
      def castable?(x, dtype)
        return dtype == x.dtype if [dtype, x.dtype].include?(:string)
        return false if dtype == :double && x.dtype == :int64

        !Backend.float?(x) || !Tf.reduce_any(Math.is_inf(x)).value
      end

      def cast(x, spec)
        return x if x.dtype == spec.dtype
        return Backend.cast_to(x, spec.dtype) unless [spec.dtype, x.dtype].include?(:string)
        return Strings.as_string(x) unless x.dtype == :string || Backend.float?(x)

        Backend.invalid!("in a trace, #{spec.name} must be #{spec.dtype}, got #{x.dtype}")
      end
    end
    private_constant :ColumnTable
  end
end
