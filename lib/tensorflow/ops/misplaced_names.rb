# frozen_string_literal: true

module TensorFlow
  # Says where a function is when it is called in the wrong place, as in `Tf.softmax` or `tensor.sqrt`.
  module MisplacedNames
    NAMESPACES = %i[NN Math Linalg Strings Image IO Random Signal Bitwise Audio].freeze

    def self.home_of(name)
      return "Tf" if TensorFlow.singleton_methods.include?(name)

      found = NAMESPACES.find { |namespace| TensorFlow.const_get(namespace).singleton_methods.include?(name) }
      "Tf::#{found}" if found
    end

    private

    def respond_to_missing?(_name, _include_private) = false

    def method_missing(name, ...)
      home = MisplacedNames.home_of(name) or return super
      place = is_a?(::Module) ? self : "a #{self.class}"
      error = NoMethodError.new("undefined method `#{name}' for #{place}; use #{home}.#{name}", name, receiver: self)
      error.set_backtrace(caller)
      raise error
    end
  end
  private_constant :MisplacedNames
end
