# frozen_string_literal: true

require_relative "constructor"
require_relative "later_changes"
require_relative "model_constructor"

module TensorFlow
  module Keras
    # Remembers the arguments of a subclass's constructor, so that the class needs no `get_config`.
    module GivenArguments
      # These may change later, so they are left to the object's settings.
      SETTINGS = %w[name trainable].freeze
      UNNAMED = "its other arguments"

      class << self
        # The block makes the object.
        def note(klass, arguments, options, block)
          constructor = Constructor.of(klass)
          return yield unless constructor

          named = constructor.by_name(arguments, options)
          # Copied first, since the constructor may change them.
          given = Storable.table(named || {})
          given[UNNAMED] = Storable::Lost.new(block ? "a block" : "nameless") if block || !named
          object = yield
          keep(object, constructor, given, named || {}) if State.find(object) || new_state(object)
          object
        end

        # Whether a Sequential or a functional model was given its layers, and did not make them.
        def wired?(model) = !Constructor.of(model.class) || State.of(model).extras[:wired] || false

        # The config with the arguments that are still right, if the class is registered.
        def add_to(config, object)
          return config unless Constructor.registered(object.class)

          kept, lost = split(object)
          described = Dispatch::Structure.map(kept) { |leaf| describe(leaf) }
          config.except(*lost.keys).merge(described)
        end

        # The arguments by name. Raises unless they all are still right.
        def all(object) = split(object).first.tap { |kept| check(object, kept.keys) }

        # Raises unless the object can be made again from a config with these keys.
        def check(object, keys)
          kept, lost = split(object)
          wanted = kept.to_h { |name, _| [name, "its config lacks #{name}"] }.merge(lost)
          reason, = wanted.except(*keys).values
          return unless reason

          raise UnimplementedError, "#{object.class} cannot be saved or cloned: #{reason}. " \
                                    "Give it under that name in get_config, or define both " \
                                    "get_config and from_config"
        end

        private

        # The arguments that are still right, and for each of the others a reason. Both are by name.
        def split(object)
          given = State.find(object)&.extras&.[](:given)
          return [{}, forgotten(object)] unless given

          lost = given.select { |_, value| value.is_a?(Storable::Lost) }
          lost = lost.to_h { |name, what| [name, "its constructor got #{what} as #{name}"] }
          LaterChanges.of(object).each { |name| lost[name] ||= "#{name} changed after it was made" }
          [given.except(*lost.keys), lost]
        end

        # Only a layer or an optimizer has to call `super`. Any other object stays free of a state
        # unless its class is registered, since YAML and the like would show that.
        def new_state(object)
          return if object.frozen? || (object in Layer | Optimizers::Optimizer)

          State.new.attach_to(object) if Registry.knows?(object.class)
        end

        def keep(object, constructor, given, named)
          state = State.of(object)
          wiring = constructor.wiring_in(given, object) if constructor.is_a?(ModelConstructor)
          state.extras[:wired] = true if wiring
          given.delete_if { |name, value| wiring&.include?(name) || setting?(state, name, value) }
          given.each { |name, value| given[name] = checked(object, name, value) }
          state.extras[:given] = given
          all = constructor.parameter_names.to_h { |name| [name, nil] }.merge(named)
          LaterChanges.watch(object, all.except(*SETTINGS, *wiring))
        end

        def setting?(state, name, value)
          return false unless SETTINGS.include?(name) && state.settings.key?(name.to_sym)

          name == "name" ? ["", state[:name].to_s].include?(value.to_s) : state[:trainable] == value
        end

        def checked(object, name, value)
          if object.is_a?(Layer) && SETTINGS.include?(name)
            return Storable::Lost.new("a value that it did not hand on to super")
          end

          inputs_only = Dispatch::Structure.flatten(value).grep(KerasTensor).all?(&:model_input?)
          inputs_only ? value : Storable::Lost.new("a layer's output")
        end

        def forgotten(object)
          Constructor.of(object.class).parameter_names.to_h do |name|
            [name, "its #{name} is not known, since it was made before its class was registered"]
          end
        end

        # A save reports what cannot be described.
        def describe(leaf)
          leaf.is_a?(Symbol) ? leaf : Catalog.dump(leaf)
        rescue UnimplementedError
          leaf
        end
      end
    end
    private_constant :GivenArguments
  end
end
