# frozen_string_literal: true

module TensorFlow
  module Functions
    # Puts off some work on a namespace's functions until one is called or looked up. An instance is
    # prepended to the namespace. Each of its methods has the work done, and passes the call on.
    class StandIns < ::Module
      LOOKUPS = %i[method public_method singleton_method methods singleton_methods].freeze

      def initialize(names, &work)
        super(&nil) # Module.new would run the block.
        @work = work
        (names + LOOKUPS).each { |name| stand_in_for(name) }
      end

      # Does the work, once, and leaves the namespace's own methods in view.
      def step_aside
        Concurrency::Exclusive.set_up do
          next if instance_methods(false).empty?

          @work.call
          remove_method(*instance_methods(false))
        end
      end

      private

      def stand_in_for(name)
        stand_ins = self
        define_method(name) do |*arguments, **keywords, &block|
          stand_ins.step_aside
          super(*arguments, **keywords, &block)
        end
      end
    end
  end
end
