# frozen_string_literal: true

module TensorFlow
  module Keras
    # Whether a config may name a SavedModel to open. It may not, unless this fiber has said so.
    module SafeMode
      OFF = :tensorflow_keras_safe_mode_off

      class << self
        # Only false turns it off. nil leaves it as it is.
        def with(safe_mode, &)
          safe_mode.nil? ? yield : Concurrency::FiberLocal.with(OFF, safe_mode == false, &)
        end

        def refuse_saved_model(path)
          return if Thread.current[OFF]

          raise InvalidArgumentError,
                "a TFSMLayer would open the SavedModel #{path.inspect[0, 200]}, which runs its " \
                "code; if you trust it, give safe_mode: false to Keras.load_model or from_config"
        end
      end
    end
    private_constant :SafeMode
  end
end
