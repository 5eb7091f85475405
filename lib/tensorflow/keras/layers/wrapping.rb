# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers share that take another layer as a setting.
      module Wrapping
        class << self
          # Makes one layer or an Array of them a part of the wrapper. A frozen wrapper freezes
          # them, unless they were `given` as configs, where each has its own `trainable`.
          def hold(wrapper, key, inner, given:)
            State.of(wrapper).checkpointed[key] = inner
            return if wrapper.trainable || [given].flatten.any?(Hash)

            [inner].flatten.each { |layer| layer.trainable = false }
          end

          # A layer of the same class and settings, but for the changes. A built-in one starts
          # unbuilt. Nothing is known of another's constructor, so that is duplicated.
          def remake(layer, **changes)
            return duplicate(layer, changes) unless Declaration.built_in?(layer.class)

            settings = Dispatch::Structure.map(State.of(layer).settings) do |value|
              value.is_a?(Layer) ? remake(value) : value
            end
            remade = layer.class.new(**settings, **changes)
            copy_trainable(layer, remade)
          end

          # Whether the layer's own `call` has a `mask:` keyword.
          def takes_mask?(layer)
            call = Kernel.instance_method(:method).bind_call(layer, :call)
            call = call.super_method while call.owner.is_a?(LayerWrapper)
            call.parameters.any? { |kind, name| name == :mask && kind.start_with?("key") }
          end

          private

          def duplicate(layer, changes)
            copy = layer.dup
            State.of(copy).settings.update(changes)
            State.of(copy).name = changes.fetch(:name, layer.name)
            copy
          end

          # The constructor of a frozen layer has frozen all within it.
          def copy_trainable(original, copy)
            originals, copies = [original, copy].map { |layer| State.of(layer).all_layers }
            originals.zip(copies) { |from, to| State.of(to).settings[:trainable] = from.trainable }
            copy
          end
        end
      end
      private_constant :Wrapping
    end
  end
end
