# frozen_string_literal: true

module TensorFlow
  module Functions
    # Says where a function is when it is called in the wrong place, as in `Tf.softmax` or
    # `tensor.sqrt`.
    module MisplacedNames
      NAMESPACES = %i[NN Math Linalg Strings Image IO Random Signal Bitwise Audio].freeze
      MODULES = (NAMESPACES + %i[Data Distribute Keras Lite Lookup Ragged RawOps SavedModel Sparse
                                 Train]).freeze
      # Those with functions of string tensors.
      FOR_STRINGS = %i[Strings Image IO Audio].freeze

      # `dtype` is that of the tensor that was called, if one was. Only a function that could take
      # it is worth naming.
      def self.home_of(name, dtype = nil)
        return "Tf" if TensorFlow.singleton_methods.include?(name)

        found = namespaces_for(dtype).find do |home|
          TensorFlow.const_get(home).singleton_methods.include?(name)
        end
        "Tf::#{found}" if found
      end

      # For Python's `tf.random` or `tf.saved_model`.
      def self.module_called(name)
        found = MODULES.find { |own| own.name.downcase == name.name.delete("_") }
        "Tf::#{found}" if found
      end

      def self.namespaces_for(dtype)
        return NAMESPACES unless dtype

        dtype == :string ? FOR_STRINGS : NAMESPACES - [:Strings]
      end
      private_class_method :namespaces_for

      private

      def respond_to_missing?(_name, _include_private) = false

      def method_missing(name, ...)
        on_tensor = !is_a?(::Module)
        home = MisplacedNames.home_of(name, on_tensor ? dtype : nil)
        advice = "#{home}.#{name}" if home
        advice ||= MisplacedNames.module_called(name) unless on_tensor
        return super unless advice

        place = on_tensor ? "a #{self.class}" : self
        message = "undefined method `#{name}' for #{place}; use #{advice}"
        error = NoMethodError.new(message, name, receiver: self)
        error.set_backtrace(caller)
        raise error
      end
    end
  end
end
