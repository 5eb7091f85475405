# frozen_string_literal: true

module TensorFlow
  module Formats
    class Inlining
      # Says in words why a function's ops cannot be added one by one, or gives nil.
      module Obstacles
        LOOP_OPS = /\A(Ref)?(Enter|Exit|NextIteration)\z/
        BRANCH_OPS = /\A(Ref)?(Switch|Merge)\z/

        class << self
          # What keeps the body of the function, or of one that it calls, from being read.
          def to_reading(library, name)
            types = library.op_types([name])
            return "it has a loop of TensorFlow 1" if types.any?(LOOP_OPS)

            hidden = types.find { |type| type.start_with?("_") }
            return "it uses TensorFlow's private op #{hidden}" if hidden

            odd = (types - ["Const"]).find { |type| tensor_attr?(type) }
            "its op #{odd} has a tensor as an attr" if odd
          end

          def in_body(body)
            types = body[:nodes].filter_map { |node| node[:op] }
            "it has a branch of TensorFlow 1" if types.any?(BRANCH_OPS)
          end

          private

          def tensor_attr?(type)
            Native.describe_op(type.to_sym)[2].any? { |_name, kind| kind.to_s.include?("tensor") }
          end
        end
      end
    end
  end
end
