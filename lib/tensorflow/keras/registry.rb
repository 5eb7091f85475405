# frozen_string_literal: true

module TensorFlow
  module Keras
    # The classes and functions of a program that a file may name: those that it has registered, and
    # the `custom_objects:` of the load that this fiber is running.
    module Registry
      GIVEN = :tensorflow_keras_custom_objects
      FOUND = :tensorflow_keras_found_objects
      KERAS_MODULE = /\A(tf_)?keras(\.|\z)/

      # Replaced as a whole, so that reading needs no lock. The latest entry comes last.
      @registered = {}.freeze
      @lock = Concurrency::Lock.new

      class << self
        def add(object, package, name)
          check(object)
          name ||= (object.name&.to_s&.split("::")&.last if object in Class | Method)
          Backend.invalid!("a lambda or an anonymous class needs name:") unless name

          full = "#{package}>#{name}"
          @lock.synchronize { @registered = {**@registered.except(full), full => object}.freeze }
          object
        end

        # Within the block, this fiber also finds these.
        def with(custom_objects, &)
          Concurrency::FiberLocal.with(GIVEN, custom_objects ? checked(custom_objects) : given, &)
        end

        # Within the block, this fiber treats the class as registered, though under no name.
        def including(klass, &) = Concurrency::FiberLocal.with(GIVEN, {**given, klass => klass}, &)

        def knows?(klass) = given.value?(klass) || !name_of(klass).nil?

        # Such as "Custom>Scale", or nil. A class that code reloading has replaced keeps its name.
        def name_of(object)
          @registered.reverse_each do |name, known|
            return name if known == object || reloaded?(known, object)
          end
          nil
        end

        # The same without the package.
        def short_name_of(object) = name_of(object)&.split(">")&.last

        # What has exactly this name, or nil.
        def [](name) = noted(given[name] || @registered[name])

        # The block's result, and whether it found any of the program's own code here.
        def watching(&)
          found = []
          [Concurrency::FiberLocal.with(FOUND, found, &), found.any?]
        end

        # What an entry of a config names, or nil if that is built in or unknown.
        def find(described)
          name = name_in(described)
          # The legacy formats do not say whose class it is.
          return self[name] unless described.key?("registered_name")
          return if KERAS_MODULE.match?(described["module"].to_s)

          # What Python saved without registering it has no package, and gets the default one.
          noted(given[name] || given[name.split(">").last] || @registered[name] ||
                @registered["Custom>#{name}"])
        end

        # The name under which an entry of a config would be registered.
        def name_in(described)
          function = described["config"] if described["class_name"] == "function"
          (function || described["registered_name"] || described["class_name"]).to_s
        end

        # Whether a file can hold objects of such a class.
        def storable?(klass)
          [Layer, Losses::Loss, Metrics::Metric, Regularizers::Regularizer, Constraints::Constraint,
           Initializers::Initializer, Optimizers::Optimizer,
           Optimizers::Schedules::LearningRateSchedule].any? { |kind| klass < kind }
        end

        def refuse_unknown(described)
          name = name_in(described)[0, 200]
          raise NotFoundError,
                "#{name.inspect} is neither built in nor registered. Write it in Ruby, and give " \
                "it to Keras.register_keras_serializable#{options_for(name)}, or to load_model " \
                "as custom_objects: {#{name.inspect} => ...}"
        end

        private

        def given = Thread.current[GIVEN] || {}

        def noted(object) = object&.tap { Thread.current[FOUND]&.push(object) }

        def reloaded?(known, object)
          [known, object].all?(Class) && known.name && known.name == object.name
        end

        def options_for(name)
          package, = name.rpartition(">")
          ["", "Custom"].include?(package) ? "" : " with package: #{package.inspect}"
        end

        def checked(custom_objects)
          unless custom_objects.is_a?(Hash)
            Backend.invalid!("custom_objects: must be a Hash from names to classes and lambdas, " \
                             "got #{Backend.brief(custom_objects)}")
          end

          custom_objects.each_value { |object| check(object) }.transform_keys(&:to_s)
        end

        def check(object)
          return if object in Proc | Method
          return if object.is_a?(Class) && storable?(object) && !Declaration.built_in?(object)

          Backend.invalid!("#{object.inspect[0, 80]} is neither a lambda nor your own subclass " \
                           "of a Keras layer, model, loss, metric, regularizer, constraint, " \
                           "initializer, optimizer or schedule")
        end
      end
    end
    private_constant :Registry
  end
end
