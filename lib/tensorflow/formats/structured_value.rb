# frozen_string_literal: true

require_relative "bundle"
require_relative "meta_graph"
require_relative "structured_value/type_spec"

module TensorFlow
  module Formats
    # Reads the Python values in which a SavedModel describes the arguments and results of its
    # functions. Their leaves come in Python's order, which is that of a function's flat tensors.
    module StructuredValue
      class << self
        # Lists and tuples become Arrays, and dicts and named tuples Hashes with String keys. A
        # dtype is a Symbol, and a shape an Array or nil. No bytes at all read as nil.
        def read(bytes) = value(Native.decode_proto(:StructuredValue, bytes))

        private

        def value(message)
          field, content = message.find { |_, own| !own.nil? }
          case field
          when :none_value then nil
          when :list_value, :tuple_value then content[:values].map { |item| value(item) }
          when :dict_value then values_of(Dispatch::Structure.sorted_hash(content[:fields]))
          when :named_tuple_value then values_of(content[:values])
          when :type_spec_value then TypeSpec.new(content, value(content[:type_state] || {}))
          else leaf(field, content)
          end
        end

        def values_of(fields) = fields.transform_values { |item| value(item) }

        def leaf(field, content)
          case field
          when :tensor_shape_value then MetaGraph.shape(content)
          when :tensor_dtype_value then dtype(content)
          when :tensor_spec_value, :bounded_tensor_spec_value then spec(content)
          when :tensor_value, :numpy_value then tensor(content)
          else content
          end
        end

        def spec(message)
          name = message[:name] unless message[:name].empty?
          TensorSpec.new(MetaGraph.shape(message[:shape]), dtype(message[:dtype]), name:)
        end

        def dtype(code)
          Bundle::DTYPE_CODES.key(code) ||
            raise(UnimplementedError, "a function has the unknown dtype #{code}")
        end

        # A TensorProto starts with the tag of its dtype, and then has that.
        def tensor(bytes)
          Dispatch::Scope.eagerly { Tf::IO.parse_tensor(bytes, dtype(bytes.getbyte(1))) }
        end
      end
    end
  end
end
