# frozen_string_literal: true

require_relative "bundle"

module TensorFlow
  module Formats
    # Reads the values of a SavedModel's objects from its checkpoint. That has a graph of its own,
    # which leads to the same objects by the same names.
    class SavedValues
      def initialize(objects, prefix)
        @objects = objects
        @bundle = Bundle.new(prefix)
      end

      # By id: an Array with a variable's value, or with a table's keys and values. A table that is
      # filled in another way has none.
      def read(variable_ids, table_ids)
        return {} if variable_ids.empty? && !@bundle.exist?

        @bundle.reading do |read|
          match(read.call(Bundle::GRAPH_KEY => :string).fetch(Bundle::GRAPH_KEY).value.to_s)
          wanted = variable_ids.to_h { |id| [id, variable_key(id)] }
          wanted.merge!(table_ids.to_h { |id| [id, table_keys(id)] })
          tensors = read.call(wanted.values.flat_map(&:to_a).to_h)
          wanted.transform_values { |dtypes| tensors.values_at(*dtypes.keys) }
        end
      end

      private

      def match(bytes)
        @nodes = Native.decode_proto(:TrackableObjectGraph, bytes)[:nodes]
        @places = {SavedObjects::ROOT => 0}
        queue = @places.keys
        queue.each { |id| queue.concat(match_children(id)) }
        @objects.slots.each { |id, (optimizer, slot)| @places[id] ||= slot_place(optimizer, slot) }
      end

      # Gives the ids that are new.
      def match_children(id)
        places = stored(id, :children).to_h { |child| child.values_at(:local_name, :node_id) }
        @objects.children(id).filter_map do |name, child|
          next if @places.key?(child) || !places.key?(name)

          @places[child] = places[name]
          child
        end
      end

      def slot_place(optimizer, slot)
        wanted = [@places[slot[:original_variable_node_id]], slot[:slot_name]]
        found = stored(optimizer, :slot_variables).find do |other|
          other.values_at(:original_variable_node_id, :slot_name) == wanted
        end
        found&.fetch(:slot_variable_node_id)
      end

      # A list of what the checkpoint has for an object.
      def stored(id, field) = (@places[id] && @nodes[@places[id]]&.fetch(field)) || []

      # This and `table_keys` give a dtype for each key.
      def variable_key(id)
        value = stored(id, :attributes).find { |own| own[:name] == Bundle::VALUE_ATTRIBUTE }
        return {value[:checkpoint_key] => @objects.variable_spec(id).first} if value

        raise DataLossError, "there is no value for #{@objects[id].dig(:variable, :name)}"
      end

      # A mutable table is stored as two tensors, under one attribute or under one for each.
      def table_keys(id)
        key = stored(id, :attributes).first&.fetch(:checkpoint_key)
        return {} unless key

        base = key.sub(/-(keys|values)\z/, "")
        _, attrs = @objects.table_op(id)
        {"#{base}-keys" => attrs[:key_dtype], "#{base}-values" => attrs[:value_dtype]}
      end
    end
  end
end
