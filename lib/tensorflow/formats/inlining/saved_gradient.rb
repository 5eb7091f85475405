# frozen_string_literal: true

module TensorFlow
  module Formats
    class Inlining
      # The node that carries a `tf.custom_gradient`.
      class SavedGradient
        include Dispatch::Support

        def self.of?(node) = node[:gradient_type] && (node[:op] in :Identity | :IdentityN)

        def initialize(_inlining, node)
          @node = node
        end

        def add(inputs)
          rule = ->(*) { raise UnimplementedError, "#{@node[:name]} has a custom gradient" }
          call = bind_op(:IdentityN, Inlining.tensors(inputs))
          Dispatch::Scope.current.perform(call, Operation.hints(rule:)).outputs
        end
      end
    end
  end
end
