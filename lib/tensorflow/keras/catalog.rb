# frozen_string_literal: true

module TensorFlow
  module Keras
    # Finds the classes of one module, such as Layers, by name or by config, and writes such
    # configs. A name is only ever looked up among that module's own public classes.
    class Catalog
      class << self
        # Plain values for JSON.
        def dump(value) = Dispatch::Structure.map(value) { |leaf| dump_leaf(leaf) }

        # The object's class and config, as Keras writes them.
        def describe(object)
          unless Declaration.in_namespace?(object.class)
            raise UnimplementedError, "#{object.class} is no built-in class, so a .keras file " \
                                      "cannot hold it; use export or a checkpoint"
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
          return leaf::DESCRIBED.dup if leaf.equal?(Saving::SteepHardSigmoid)

          case leaf
          when Configurable then describe(leaf)
          when Symbol then leaf.name
          when Integer, Float, String, true, false, nil then leaf
          when Numeric then leaf.to_f
          when Tensor, Variable then leaf.value
          else
            raise UnimplementedError,
                  "a #{leaf.class} cannot be stored in a .keras file; use export or a checkpoint"
          end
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
        when String, Symbol then @make.call(find(identifier.to_s), identifier.to_s)
        when Hash then from_hash(identifier.transform_keys(&:to_s))
        when nil, Configurable then identifier
        else identifier.respond_to?(:call) ? identifier : refuse(identifier)
        end
      end

      def refuse(name)
        known = classes.keys.join(", ")
        raise NotFoundError, "#{@home} has no #{name.inspect[0, 80]}; it has #{known}"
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

      def from_hash(hash)
        class_name, config = hash.values_at("class_name", "config")
        return get(config) if class_name == "function" && config.is_a?(String)

        # A user's class of the same name is another class.
        package = hash.fetch("module", "keras").to_s.split(".").first
        refuse("#{hash["module"]}.#{class_name}") unless package == "keras"
        find(class_name).from_config(config || {})
      end
    end
    private_constant :Catalog
  end
end
