# frozen_string_literal: true

require_relative "constructor"

module TensorFlow
  module Keras
    # Remembers the arguments of a subclass's constructor, so that the class needs no `get_config`.
    #
    # They are kept only if a config can give them back as they were. Otherwise the reason is kept,
    # as a String, so that the object holds on to nothing large and Marshal still takes it.
    module GivenArguments
      MAX_VALUES = 100_000

      class << self
        # The block makes the object.
        def note(klass, arguments, options, block)
          constructor = Constructor.of(klass) if Registry.storable?(klass)
          return yield unless constructor&.without_config?

          # Copied first, since the constructor may change them.
          given = catch(:unstorable) { copy_of(constructor.by_name(arguments, options), block) }
          object = yield
          state = State.find(object) || new_state(object)
          state.extras[:given] = catch(:unstorable) { settle(given, state) } if state
          object
        end

        # By name, as far as they are known. Keras's objects among them are described.
        def described(object)
          given = State.of(object).extras[:given]
          return {} unless given.is_a?(Hash)

          Dispatch::Structure.map(given) { |leaf| describe(leaf) }
        end

        # By name. It raises if the object cannot be made again from them.
        def all(object)
          state = State.find(object)
          given = state&.extras&.[](:given) || "arguments that are no longer known"
          refuse(object, "its constructor got #{given}") if given.is_a?(String)
          refuse(object, "it has got more layers since it was made") if grown?(state)
          given
        end

        private

        # Only a layer or an optimizer has to call `super`.
        def new_state(object)
          return if object.frozen? || (object in Layer | Optimizers::Optimizer)

          State.new.attach_to(object)
        end

        def copy_of(named, block)
          throw :unstorable, "a block" if block
          throw :unstorable, "arguments without names" unless named

          counter = [0]
          named.to_h { |name, value| [name.name, copy(value, name, counter, 0)] }
        end

        def copy(value, name, counter, depth)
          too_many = (counter[0] += 1) > MAX_VALUES || depth >= Dispatch::Structure::MAX_DEPTH / 2
          throw :unstorable, "too many values in #{name}" if too_many
          inner = ->(item) { copy(item, name, counter, depth + 1) }
          return value.map(&inner) if value.instance_of?(Array)

          plain_hash?(value) ? value.transform_values(&inner) : copy_leaf(value, name)
        end

        def plain_hash?(value)
          return false unless value.instance_of?(Hash) && !value.default && !value.default_proc

          value.each_key.all? { |key| key in String | Symbol }
        end

        def copy_leaf(value, name)
          case value
          when Integer, Float, Symbol, true, false, nil, Configurable then value
          when String then value.dup
          else
            function = Saving::CustomObject.function(value) if value in Proc | Method
            function || throw(:unstorable, "a #{value.class} as #{name}")
          end
        end

        # Names and flags may change later, so they are left to the object's settings.
        def settle(given, state)
          return given if given.is_a?(String)

          state.extras[:layers_made] = state.layers.size if state.is_a?(SequentialState)
          others = given.reject { |name, value| setting?(state, name, value) }
          odd, = others.slice("name", "trainable").keys if state.is_a?(LayerState)
          throw :unstorable, "a #{odd} that it did not hand on to super" if odd
          others
        end

        def setting?(state, name, value)
          return false unless state.settings.key?(name.to_sym)
          return value.nil? || value.to_s == state[:name].to_s if name == "name"

          (value in true | false) && state[name.to_sym] == value
        end

        # A `build` of its own would add them again.
        def grown?(state)
          made = state.extras[:layers_made]
          return false if made.nil? || made == state.layers.size

          LayerWrapper.owner_of(state.owner.class, :build) == Sequential
        end

        # A save reports what cannot be described.
        def describe(leaf)
          leaf.is_a?(Configurable) ? Catalog.dump(leaf) : leaf
        rescue UnimplementedError
          leaf
        end

        def refuse(object, reason)
          raise UnimplementedError,
                "#{object.class} needs a get_config of its own to be saved or cloned: #{reason}"
        end
      end
    end
    private_constant :GivenArguments
  end
end
