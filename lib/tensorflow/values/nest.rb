# frozen_string_literal: true

module TensorFlow
  # Structures of Arrays and Hashes; anything else is a leaf.
  module Nest
    MAX_DEPTH = 64

    module_function

    def map(structure, depth = 0, &)
      if depth > MAX_DEPTH
        raise InvalidArgumentError, "a structure contains itself, or is nested more than #{MAX_DEPTH} deep"
      end

      case structure
      when Array then like(structure, structure.map { |item| map(item, depth + 1, &) })
      when Hash then structure.transform_values { |item| map(item, depth + 1, &) }
      else yield structure
      end
    end

    # Results with named items, such as top_k's, keep their class.
    def like(array, items) = array.instance_of?(Array) ? items : array.dup.replace(items)

    def flatten(structure)
      leaves = []
      map(structure) { |leaf| leaves << leaf }
      leaves
    end

    # The structure again, with its leaves replaced in order.
    def pack(structure, leaves)
      index = -1
      map(structure) { leaves[index += 1] }
    end

    # The leaves of `structure` in the order of `model`'s, or nil if the two are not built alike.
    def flatten_like(model, structure)
      case model
      when Array then keys = model.each_index if structure.is_a?(Array)
      when Hash then keys = model.keys if structure.is_a?(Hash) && model.each_key.all? { structure.key?(_1) }
      else return [structure]
      end
      return unless keys && model.size == structure.size

      parts = keys.map { |key| flatten_like(model[key], structure[key]) }
      parts.flatten(1) if parts.all?
    end
  end
  private_constant :Nest
end
