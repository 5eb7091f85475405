# frozen_string_literal: true

require_relative "registry"

module TensorFlow
  module Keras
    # Finds the classes of one module, such as Layers, by name or by config, and writes such
    # configs. A name is only ever looked up among that module's own public classes, and in the
    # Registry.
    class Catalog
      KEEPING = :tensorflow_keras_keeping_objects

      class << self
        # Plain values for JSON.
        def dump(value) = Dispatch::Structure.map(value) { |leaf| dump_leaf(leaf) }

        # Within the block, `dump` leaves all as it is. That is for a config that no file will hold.
        def keeping_objects(&) = Concurrency::FiberLocal.with(KEEPING, true, &)

        # The object's class and config, as Keras writes them.
        def describe(object)
          custom = Saving::CustomObject.write(object)
          return custom if custom

          unless Declaration.in_namespace?(object.class)
            raise UnimplementedError,
                  "#{object.class} is neither built in nor registered, so a .keras file cannot " \
                  "hold it; call Keras.register_keras_serializable(#{object.class}) first"
          end

          *path, name = object.class.name.split("::")
          {"module" => path.drop(1).join(".").downcase, "class_name" => name,
           "config" => object.get_config, "registered_name" => nil}
        end

        # Loads every file in a folder of keras/, so that a new class needs no entry in a list.
        def require_folder(name)
          Dir.glob("#{name}/*.rb", base: __dir__).each { |file| require_relative file }
        end

        private

        def dump_leaf(leaf)
          return leaf if Thread.current[KEEPING]
          return leaf::DESCRIBED.dup if leaf.equal?(Saving::SteepHardSigmoid)

          case leaf
          when Layer then Saving::LayerConfig.write(leaf)
          when KerasTensor then dump_input(leaf)
          when Configurable then describe(leaf)
          when Symbol then leaf.name
          when Integer, Float, String, true, false, nil then leaf
          when Numeric then leaf.to_f
          when Tensor, Variable then leaf.value
          else Saving::CustomObject.function(leaf) || refuse_to_dump(leaf)
          end
        end

        def dump_input(wired) = wired.model_input? ? dump(wired.node.layer) : refuse_to_dump(wired)

        def refuse_to_dump(leaf)
          advice = "give it to Keras.register_keras_serializable, or " if leaf in Proc | Method
          raise UnimplementedError, "a #{leaf.class} cannot be stored in a .keras file; " \
                                    "#{advice}use export or a checkpoint"
        end
      end

      # The block makes an object from its class and the name that asked for it.
      def initialize(home, &make)
        @home = home
        @make = make || ->(klass, _name) { klass.new }
      end

      # Takes an object, a name in any case, or a Hash with a class_name and a config.
      def get(identifier)
        case identifier
        when String, Symbol then from_name(identifier.to_s)
        when Hash then from_hash(identifier.transform_keys(&:to_s))
        when nil, Configurable then identifier
        else identifier.respond_to?(:call) ? identifier : refuse(identifier)
        end
      end

      def refuse(name)
        known = classes.keys.join(", ")
        raise NotFoundError, "#{@home} has no #{name.inspect[0, 80]}; it has #{known}. " \
                             "For one of your own, see Keras.register_keras_serializable"
      end

      private

      def classes
        constants = @home.constants(false).sort.to_h { |name| [name.name, @home.const_get(name)] }
        constants.select do |_, value|
          value.is_a?(Constructible) && !Declaration.own(value)&.unlisted
        end
      end

      def find(name)
        plain = name.to_s.downcase.delete("_")
        _, found = classes.find do |own, klass|
          own.downcase == plain || Declaration.own(klass)&.short_names&.include?(plain)
        end
        found || refuse(name)
      end

      def from_name(name)
        found = Registry[name] || find(name)
        found.is_a?(Class) ? @make.call(found, name) : found
      end

      def from_hash(hash)
        found = Registry.find(hash)
        return Saving::CustomObject.read(found, hash) if found

        # A user's class or function of the same name is another one.
        class_name, config = hash.values_at("class_name", "config")
        is_function = class_name == "function" && config.is_a?(String)
        Registry.refuse_unknown(hash) unless built_in_entry?(hash, is_function)
        is_function ? get(config) : find(class_name).from_config(config || {})
      end

      # Earlier releases of Keras put all functions in the module builtins.
      def built_in_entry?(hash, is_function)
        home = hash.fetch("module", "keras").to_s
        return false if Registry.name_in(hash).include?(">")

        Registry::KERAS_MODULE.match?(home) || (is_function && home == "builtins")
      end
    end
    private_constant :Catalog
  end
end
