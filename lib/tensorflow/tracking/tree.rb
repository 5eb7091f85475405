# frozen_string_literal: true

module TensorFlow
  module Tracking
    # Walks what modules hold, without recursion, and meeting each thing once.
    module Tree
      module_function

      # The variables, modules, Arrays and Hashes directly inside it, by name.
      def children(object)
        pairs = case object
                when Module then object.__send__(:tracked)
                when Hash then object
                when Array then object.each_with_index.filter_map { |item, index| [index, item] if branch?(item) }
                else {}
                end
        pairs.filter_map { |name, child| [name.to_s, child] if branch?(child) }.to_h
      end

      def branch?(object) = object.is_a?(Variable) || object.is_a?(Module) || object.is_a?(Array) || object.is_a?(Hash)

      # Each thing within the root, with the names that lead to it by the shortest way. Yields each with its children.
      def walk(root)
        paths = {}.compare_by_identity.tap { _1[root] = [] }
        queue = [root]
        while (object = queue.shift)
          children(object).tap { yield object, _1 if block_given? }.each do |name, child|
            next if paths.key?(child)

            paths[child] = [*paths[object], name]
            queue << child
          end
        end
        paths
      end

      # As Keras names things: `Conv2D` is conv2d, and `ReLU` is re_lu.
      def snake_case(klass)
        named = klass.ancestors.find { |ancestor| ancestor.is_a?(Class) && ancestor.name }
        named.name[/\w+\z/].gsub(/(.)([A-Z][a-z]+)/, '\1_\2').gsub(/([a-z])([A-Z])/, '\1_\2').downcase
      end
    end
  end
end
