# frozen_string_literal: true

require_relative "storable"

module TensorFlow
  module Keras
    # Tells where an object differs from what its constructor's arguments would make.
    #
    # It watches the instance variables that keep those arguments, and which other layers the object
    # holds. What a layer's `build` or first call changes does not count, since a load runs those.
    module LaterChanges
      LAYERS = "its layers"

      class << self
        # For an object that has just been made. `arguments` has each parameter's value by name, or
        # nil if none was given.
        def watch(object, arguments)
          variables = State.instance_variables_of(object)
          extras = State.of(object).extras
          extras[:watched] = arguments.to_h { |*pair| [pair[0], keeper(*pair, variables)] }.compact
          extras[:seen] = look(object)
        end

        # The names of the arguments that have changed, and LAYERS if those have.
        def of(object)
          seen = State.find(object)&.extras&.[](:seen)
          seen ? look(object).reject { |name, value| value.eql?(seen[name]) }.keys : []
        end

        # What the block changes does not count.
        def apart_from(layer)
          extras = State.of(layer).extras
          return yield unless extras[:seen]

          earlier = extras[:seen].slice(*of(layer))
          result = yield
          extras[:seen] = look(layer).update(earlier)
          result
        end

        private

        # The instance variable with the argument's name, or with that very Array or Hash.
        def keeper(name, value, variables)
          return :"@#{name}" if variables.key?(:"@#{name}")

          variables.keys.find { |key| variables[key].equal?(value) } if value in Array | Hash
        end

        def look(object)
          watched = State.of(object).extras[:watched]
          variables = State.instance_variables_of(object)
          layers = other_layers(object, variables.except(*watched.values).values)
          values = watched.transform_values { |key| variables[key] }
          Storable.table(values.merge(LAYERS => layers.map(&:name)))
        end

        def other_layers(object, values)
          # Such a class says itself how to get its layers back.
          return [] if object.respond_to?(:get_build_config)

          state = State.of(object)
          values += state.layers if object.is_a?(Sequential) && !GivenArguments.wired?(object)
          Tracking::Tree.state_in(values).grep(Layer)
        end
      end
    end
    private_constant :LaterChanges
  end
end
