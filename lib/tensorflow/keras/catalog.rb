# frozen_string_literal: true

module TensorFlow
  module Keras
    # Finds the classes of one module by name or by config, and writes such configs. A name is only ever looked up
    # among that module's own classes.
    module Catalog
      # @api private
      # Plain values for JSON.
      def self.dump(value)
        Dispatch::Structure.map(value) do |leaf|
          case leaf
          when Configurable then describe(leaf)
          when Symbol then leaf.name
          when Integer, Float, String, true, false, nil then leaf
          when Numeric then leaf.to_f
          when Tensor, Variable then leaf.value
          else raise UnimplementedError, "a #{leaf.class} cannot be stored in a .keras file; use export or a checkpoint"
          end
        end
      end

      # @api private
      def self.built_in?(object) = object.class.name.to_s.start_with?("TensorFlow::Keras::")

      # @api private
      def self.describe(object)
        *path, name = object.class.name&.split("::")
        unless built_in?(object)
          raise UnimplementedError,
                "#{object.class} is no built-in class, so a .keras file cannot hold it; use export or a checkpoint"
        end

        home = path.drop(1).join(".").downcase
        {"module" => home, "class_name" => name, "config" => object.get_config, "registered_name" => nil}
      end

      # Takes an instance, a name in any case, or a Hash with a class_name and a config.
      def get(identifier)
        case identifier
        when String, Symbol then named(identifier.to_s)
        when Hash then from_hash(identifier.transform_keys(&:to_s))
        when nil, Configurable then identifier
        else identifier.respond_to?(:call) ? identifier : unknown(identifier)
        end
      end

      private

      def aliases = {}
      def abstract = []
      def named(name) = find(name).new

      def classes
        candidates = (constants(false) - abstract).sort.to_h { |name| [name.name, const_get(name)] }
        candidates.select { |_, candidate| candidate.respond_to?(:from_config) }
      end

      def find(name)
        plain = aliases.fetch(name.to_s.downcase, name).to_s.delete("_")
        classes.find { |own, _| own.casecmp?(plain) }&.last || unknown(name)
      end

      def from_hash(hash)
        return get(hash["config"].to_s) if hash["class_name"] == "function" && hash["config"].is_a?(String)

        # A user's class of the same name is another class.
        built_in = hash.fetch("module", "keras").to_s.match?(/\Akeras(\.|\z)/)
        unknown("#{hash["module"]}.#{hash["class_name"]}") unless built_in
        find(hash["class_name"]).from_config(hash["config"] || {})
      end

      def unknown(name)
        raise NotFoundError, "#{self} has no #{name.inspect[0, 80]}; it has #{classes.keys.join(", ")}"
      end
    end
    private_constant :Catalog
  end
end
