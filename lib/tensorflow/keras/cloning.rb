# frozen_string_literal: true

module TensorFlow
  module Keras
    # Makes a model again, with new layers and fresh weights. What the original holds twice, the
    # clone holds twice too.
    class Cloning
      def initialize(clone_function, call_function, recursive)
        {clone_function:, call_function:}.each do |name, function|
          next if function.nil? || function.respond_to?(:call)

          Backend.invalid!("#{name}: must be a lambda, got #{Backend.brief(function)}")
        end
        @clone_function = clone_function
        @call_function = call_function
        @recursive = recursive
        @clones = {}.compare_by_identity
      end

      def run(model, input_tensors)
        check(model, input_tensors)
        Dispatch::Scope.eagerly do
          clone = wired?(model) ? rewire(model, input_tensors, @call_function) : remake(model)
          restore_inner_layers(model, clone) unless @clone_function || @call_function
          clone
        end
      end

      private

      # Whether it is given its layers, and does not make them itself.
      def wired?(layer) = (layer in Sequential | Functional) && GivenArguments.wired?(layer)

      def check(model, input_tensors)
        unless model.is_a?(Model)
          Backend.invalid!("clone_model takes a model, got #{Backend.brief(model)}")
        end
        if @call_function && !(wired?(model) && model.is_a?(Functional))
          Backend.invalid!("call_function: is only for a functional model")
        end
        return if wired?(model) || !(input_tensors || @clone_function)

        Backend.invalid!("#{model.class} makes its own layers, so it takes neither " \
                         "input_tensors: nor clone_function:")
      end

      def restore_inner_layers(model, clone)
        Saving::InnerLayers.restore(clone, Saving::LayerRecords.of(model))
      end

      def rewire(model, input_tensors, call_function)
        given = input_tensors && checked_inputs(model, input_tensors)
        clone = if model.is_a?(Sequential)
                  restack(model, given&.first)
                else
                  new_like(model, rewired_ends(model, given, call_function))
                end
        State.of(clone).settings[:trainable] = model.trainable
        clone
      end

      def new_like(model, wiring)
        own = Constructor.of(model.class)
        options = {name: model.name, activity_regularizer: model.activity_regularizer}.compact
        return model.class.new(*wiring, **options) unless own

        arguments = GivenArguments.all(model)
        config = cloned(arguments).merge("name" => model.name)
        Registry.including(model.class) { own.make_wired(wiring, config) }
      end

      def checked_inputs(model, given)
        names = model.is_a?(Sequential) ? ["input"] : State.of(model).input_specs.map(&:name)
        flat = Parts.split(given, names, "input_tensors:").flatten(1)
        return flat if flat.size == names.size && flat.all?(KerasTensor)

        Backend.invalid!("input_tensors: must have a Keras::Input for each of #{names}")
      end

      def restack(model, input)
        state = State.of(model)
        input ||= input_like(state.input, state.input.name) if state.input_declared && !state.space
        clone = new_like(model, [[*input, *state.layers.map { clone_of(_1) }]])
        State.of(clone).build_once([state.input]) if state.input
        clone
      end

      def input_like(wired, name) = Keras.input(batch_shape: wired.shape, dtype: wired.dtype, name:)

      def rewired_ends(model, inputs, call_function)
        state = State.of(model)
        inputs ||= model.inputs.zip(state.input_specs).map do |wired, spec|
          input_like(wired, wired.model_input? ? wired.name : spec.name)
        end
        tensors = model.inputs.zip(inputs).to_h
        state.topology.nodes_by_depth.each do |node|
          call_again(node, tensors, call_function) unless node.layer.is_a?(Layers::InputLayer)
        end
        Dispatch::Structure.map([model.input, model.output]) { |wired| tensors.fetch(wired) }
      end

      # `tensors` has the clone's KerasTensor for each of the original's.
      def call_again(node, tensors, call_function)
        arguments, options = Dispatch::Structure.map([node.arguments, node.options]) do |leaf|
          leaf.is_a?(KerasTensor) ? tensors.fetch(leaf) : leaf
        end
        layer = clone_of(node.layer)
        result = if call_function && !layer.is_a?(Operations::Node)
                   call_function.call(layer, *arguments, **options)
                 else
                   LayerCall.new(layer).wire(arguments, options)
                 end
        tensors.update(node.outputs.zip(checked_outputs(node, result)).to_h)
      end

      def checked_outputs(node, result)
        outputs = Dispatch::Structure.flatten(result)
        return outputs if outputs.size == node.outputs.size && outputs.all?(KerasTensor)

        Backend.invalid!("the clone of #{node.layer.name} must give #{node.outputs.size} " \
                         "KerasTensors, got #{Backend.brief(result)}")
      end

      def clone_of(layer) = @clones[layer] ||= new_clone(layer)

      def new_clone(layer)
        return remake_op(layer) if layer.is_a?(Operations::Node)
        return rewire(layer, nil, @call_function) if wired?(layer) && @recursive
        return checked_clone(layer) if @clone_function

        wired?(layer) ? rewire(layer, nil, nil) : remake(layer)
      end

      def checked_clone(layer)
        clone = @clone_function.call(layer)
        return clone if clone.is_a?(Layer)

        Backend.invalid!("clone_function: must give a layer, got #{Backend.brief(clone)} " \
                         "for #{layer.name}")
      end

      def remake_op(node)
        state = State.of(node)
        Operations::Node.new(state.entry, state.extras[:settings], name: node.name)
      end

      def remake(object)
        clone = object.instance_of?(Layers::Lambda) ? remake_lambda(object) : from_config(object)
        carry_over(object, clone) if object.is_a?(Layer)
        clone
      end

      def remake_lambda(layer)
        state = State.of(layer)
        function = state.checkpointed["function"]
        if Tracking::Tree.holds_state?(function) && !function.is_a?(Layer)
          raise UnimplementedError, "#{layer.name} wraps a module, whose variables cannot be cloned"
        end

        Layers::Lambda.new(config_value(function), **state.settings, name: layer.name)
      end

      # The config keeps its lambdas and its objects, so no class has to be registered.
      def from_config(object)
        Registry.including(object.class) do
          config = Catalog.keeping_objects { Saving::CustomObject.config_of(object) }
          # This config comes from no file.
          SafeMode.with(false) { object.class.from_config(cloned(config)) }
        end
      end

      def cloned(config) = Dispatch::Structure.map(config) { |leaf| config_value(leaf) }

      # What has no variables, such as an initializer, can serve both models.
      def config_value(value)
        case value
        when Layer then clone_of(value)
        when KerasTensor then input_like(value, value.name)
        when Metrics::Metric, Optimizers::Optimizer then @clones[value] ||= remake(value)
        else value
        end
      end

      # What is neither in a config nor a weight. `learned` is a vocabulary or a list of boundaries.
      def carry_over(layer, clone)
        clones = Saving::WeightsFile.new(clone).layers
        Saving::WeightsFile.new(layer).layers.each do |path, original|
          next unless clones[path].instance_of?(original.class)

          from, to = [original, clones[path]].map { |one| State.of(one) }
          to.settings[:trainable] = original.trainable
          to.supports_masking = from.supports_masking
          to.extras.update(from.extras.slice(:learned))
        end
      end
    end
    private_constant :Cloning
  end
end
