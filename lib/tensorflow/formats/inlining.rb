# frozen_string_literal: true

require_relative "inlining/branches"
require_relative "inlining/obstacles"
require_relative "inlining/saved_gradient"
require_relative "inlining/while_loop"

module TensorFlow
  module Formats
    # One call of a SavedModel's function, whose ops it adds to the trace that is being built.
    #
    # Its values are numbered as in `Native::FunctionLibrary#body`. A variable's handle stays the
    # Variable itself until an op takes it, so that tapes and traces learn of each use.
    class Inlining
      include Dispatch::Support

      # Far deeper than models call. Functions that call each other in a circle end here.
      MAX_DEPTH = 100

      class << self
        # Takes tensors and Variables, and gives tensors.
        def call(model, name, arguments)
          inlining = new(model, name)
          obstacle = Obstacles.to_reading(model.objects.library, name)
          tensors(obstacle ? inlining.opaque(arguments, obstacle) : inlining.run(arguments))
        end

        # The values with its handle in place of each Variable.
        def tensors(values)
          Dispatch::Structure.map(values) { |own| own.is_a?(Variable) ? own.handle : own }
        end
      end

      attr_reader :model, :name, :parent, :depth

      # `parent` is the Inlining of the function that calls this one.
      def initialize(model, name, parent = nil)
        @model = model
        @name = name
        @parent = parent
        @depth = parent ? parent.depth + 1 : 0
        damaged!("its functions call each other without end") if @depth > MAX_DEPTH
      end

      # Gives a tensor or a Variable for each of the function's outputs.
      def run(arguments)
        check_arguments(arguments)
        obstacle = Obstacles.in_body(body)
        return opaque(arguments, obstacle) if obstacle

        asks_for_xla? ? compiled { add_nodes(arguments) } : add_nodes(arguments)
      end

      # One node that calls the function as TensorFlow imports it.
      def opaque(arguments, obstacle)
        rule = lambda do |*|
          raise UnimplementedError,
                "no gradient flows through the loaded function #{@name}, since #{obstacle}"
        end
        call = bind_op(library.function(@name), *Inlining.tensors(arguments))
        perform(call, endless: true, rule:)
      end

      # The Inlining of a function that this one calls.
      def callee(name) = Inlining.new(@model, name, self)

      # It is read anew for each call. Constants that are made during a trace become part of it.
      def body = @body ||= library.body(@name)

      # The values with these numbers, as far as the function has run.
      def values_at(numbers) = @values.values_at(*numbers)

      # The node that gives the value with this number, and the value's place among its outputs.
      # nil for an argument.
      def origin(number)
        @origins ||= body[:nodes].flat_map { |node| [node].product([*0...node[:output_count]]) }
        @origins[number - body[:argument_count]] if number >= body[:argument_count]
      end

      def damaged!(problem) = raise(DataLossError, "the model's graph is damaged: #{problem}")

      private

      def library = @model.objects.library

      def check_arguments(arguments)
        return if arguments.size == body[:argument_count]

        damaged!("#{@name} takes #{body[:argument_count]} tensors, and gets #{arguments.size}")
      end

      # The call of a compiled function asks for XLA too, which says nothing of its caller.
      def asks_for_xla?
        callees = body[:nodes].filter_map { |node| node[:function] }
        body[:compiled] && callees.none? { |own| library.body(own)[:compiled] }
      end

      # Only XLA has kernels for some ops, such as the gradient of a grouped convolution.
      def compiled
        return yield if Dispatch::Scope.current.builder.for_xla?

        Tf::Function.new(jit_compile: true) { Inlining.tensors(yield) }.call
      end

      def add_nodes(arguments)
        @values = arguments.dup
        body[:nodes].each { |node| @values.concat(add(node)) }
        values_at(body[:outputs])
      end

      def add(node)
        return [node[:constant]] if node[:constant]

        inputs = node[:inputs].map { |own| own.is_a?(Array) ? values_at(own) : @values[own] }
        return callee(node[:function]).run(inputs) if node[:function]
        return add_as_it_is(node, inputs, SavedGradient.new(self, node)) if node[:gradient_type]

        add_op(node, inputs)
      end

      def add_op(node, inputs)
        case node[:op]
        when :NoOp, :Identity, :IdentityN then inputs.flatten
        when :If, :StatelessIf, :Case, :StatelessCase then Branches.new(self, node).add(*inputs)
        when :While, :StatelessWhile then WhileLoop.new(self, node).add(*inputs)
        when :ResourceGather, :ResourceGatherNd then [gather(node, *inputs)]
        else add_as_it_is(node, inputs)
        end
      end

      # These ops would make each later read copy the whole variable. A plain gather does not, and
      # its gradient lets an optimizer step only the gathered rows.
      def gather(node, variable, indices)
        attrs = node[:attrs]
        table = op(:ReadVariableOp, variable, dtype: attrs[:dtype])
        return Tf.gather(table, indices, **attrs.slice(:batch_dims)) if node[:op] == :ResourceGather

        op(:GatherNd, table, indices, attrs.slice(:bad_indices_policy))
      end

      def add_as_it_is(node, inputs, rule = nil)
        functions = node[:functions].transform_values do |names|
          Dispatch::Structure.map(names) { |own| library.function(own) }
        end
        call = bind_op(node[:op], *Inlining.tensors(inputs), **node[:attrs], **functions)
        perform(call, rule:, endless: functions.values.flatten.any?)
      end

      def perform(call, **hints)
        Dispatch::Scope.current.perform(call, Operation.hints(**hints)).outputs
      end
    end
  end
end
