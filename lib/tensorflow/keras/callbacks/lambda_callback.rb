# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # Calls a lambda at each event that it was given one for.
      #
      # @example
      #   seen = []
      #   callback = Tf::Keras::Callbacks::LambdaCallback.new(on_epoch_end: ->(n, _) { seen << n })
      #   callback.on_epoch_end(3, {})
      #   seen # => [3]
      class LambdaCallback < Callback
        # Each lambda takes the arguments of the method of Callback that has its name.
        def initialize(on_train_begin: nil, on_train_end: nil,
                       on_epoch_begin: nil, on_epoch_end: nil,
                       on_train_batch_begin: nil, on_train_batch_end: nil, **others)
          super()
          handlers = {on_train_begin:, on_train_end:, on_epoch_begin:, on_epoch_end:,
                      on_train_batch_begin:, on_train_batch_end:}
          handlers.compact.merge(others).each do |event, handler|
            known = event.start_with?("on_") && respond_to?(event)
            raise InvalidArgumentError, "there is no event #{event}" unless known

            define_singleton_method(event) { |*arguments| handler.call(*arguments) }
          end
        end
      end
    end
  end
end
