# frozen_string_literal: true

module TensorFlow
  module Formats
    class Export
      # The nodes by which a session restores the flat graph's variables, or saves them again.
      class Saver
        include Dispatch::Support

        # The format that SaveV2 writes.
        CHECKPOINT_VERSION = 2

        # Adds them to the graph in force. It takes each variable by its key in the checkpoint.
        def initialize(variables)
          @keys = variables.keys
          @variables = variables.values
          @prefix = Tf.placeholder(:string, [], name: "saver_filename")
          @assignments = add_assignments
          @reads = @variables.map(&:read_value)
          @save = op_after([op(:SaveV2, @prefix, @keys, whole_slices, @reads)], :Identity, @prefix)
          @restore = op_after(@assignments, :NoOp)
        end

        # The fields of a SaverDef.
        def saver_def
          {filename_tensor_name: @prefix.name, save_tensor_name: @save.name,
           restore_op_name: @restore.name, version: CHECKPOINT_VERSION}
        end

        # The collection in which TensorFlow 1 finds the variables. The block names one's node.
        def collection
          serialized = @variables.zip(@assignments, @reads).map do |variable, assignment, read|
            Native.encode_proto(:VariableDef, variable_name: "#{yield variable}:0",
                                              initializer_name: assignment.name,
                                              snapshot_name: read.name, is_resource: true,
                                              trainable: variable.trainable?)
          end
          {bytes_list: {value: serialized}}
        end

        private

        def whole_slices = [""] * @variables.size

        def add_assignments
          values = op(:RestoreV2, @prefix, @keys, whole_slices, dtypes: @variables.map(&:dtype))
          @variables.zip(values).map { |variable, value| op(:AssignVariableOp, variable, value) }
        end

        # An op that runs only once the other operations have.
        def op_after(operations, type, *inputs)
          hints = Operation.hints(after: operations)
          Dispatch::Scope.current.dispatch(bind_op(type, *inputs), hints)
        end
      end
    end
  end
end
