# frozen_string_literal: true

require_relative "bundle"
require_relative "wire"

module TensorFlow
  module Formats
    # The messages of a serialised graph as Hashes, for an export to change its functions. Unlike
    # `Native.decode_proto`, it keeps the fields that it does not know, under `:rest`.
    module GraphProto
      # For each field: its number, how many values it has, and their message if they are decoded.
      # The values of a map stay serialised.
      MESSAGES = {
        GraphDef: {library: [2, :one]},
        FunctionDefLibrary: {function: [1, :many, :FunctionDef]},
        FunctionDef: {signature: [1, :one, :OpDef], node_def: [3, :many, :NodeDef], ret: [4, :map],
                      arg_attr: [7, :map]},
        OpDef: {name: [1, :one], input_arg: [2, :many, :ArgDef], output_arg: [3, :many, :ArgDef],
                is_stateful: [17, :one]},
        ArgDef: {name: [1, :one], type: [3, :one], handle_data: [7, :many, :DtypeAndShape]},
        DtypeAndShape: {dtype: [1, :one], shape: [2, :one, :TensorShapeProto]},
        NodeDef: {name: [1, :one], op: [2, :one], input: [3, :many], attr: [5, :map]},
        AttrValue: {list: [1, :one, :ListValue], s: [2, :one], type: [6, :one],
                    tensor: [8, :one, :TensorProto], func: [10, :one, :NameAttrList]},
        ListValue: {type: [6, :many], shape: [7, :many, :TensorShapeProto]},
        NameAttrList: {name: [1, :one]},
        TensorProto: {dtype: [1, :one], tensor_shape: [2, :one, :TensorShapeProto],
                      int_val: [7, :many]},
        TensorShapeProto: {dim: [2, :many, :Dim], unknown_rank: [3, :one]},
        Dim: {size: [1, :one]},
        MapEntry: {key: [1, :one], value: [2, :one]}
      }.freeze
      NAMES = MESSAGES.transform_values { |fields| fields.transform_values(&:first).invert }.freeze

      class << self
        def decode(type, bytes)
          message = blank(type)
          Wire.new(bytes).each_field do |number, value, whole|
            name = NAMES[type][number]
            name ? store(message, name, value, MESSAGES[type][name]) : message[:rest] << whole
          end
          message
        end

        def encode(type, message)
          message.each_with_object("".b) do |(name, value), bytes|
            next bytes << value if name == :rest

            number, count, inner = MESSAGES[type].fetch(name)
            items(value, count).each do |item|
              bytes << Wire.field(number, inner ? encode(inner, item) : item)
            end
          end
        end

        # A serialised AttrValue.
        def attr_value(**fields) = encode(:AttrValue, fields)

        # A NodeDef. Each attr is the fields of an AttrValue.
        def node(name, op, inputs, **attrs)
          {name:, op:, input: inputs, attr: attrs.to_h { |key, own| [key.name, attr_value(**own)] }}
        end

        # The NodeDef of an int32 scalar. Other nodes take it as "NAME:output:0".
        def integer(name, number)
          type = Bundle::DTYPE_CODES[:int32]
          tensor = {dtype: type, tensor_shape: {}, int_val: [number]}
          node(name, "Const", [], dtype: {type:}, value: {tensor:})
        end

        private

        def blank(type)
          MESSAGES[type].each_with_object({rest: "".b}) do |(name, (_, count)), message|
            message[name] = count == :map ? {} : [] unless count == :one
          end
        end

        def store(message, name, value, (_, count, inner))
          value = decode(inner, value) if inner
          case count
          when :one then message[name] = value
          when :many then message[name] << value
          else message[name].store(*decode(:MapEntry, value).values_at(:key, :value))
          end
        end

        def items(value, count)
          case count
          when :one then [value]
          when :many then value
          else value.map { |key, item| encode(:MapEntry, {key:, value: item}.compact) }
          end
        end
      end
    end
  end
end
