# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # The steps by kind, and the layers and their `trainable` flags that they were traced with.
      class StepCache
        attr_reader :layout, :steps

        def initialize(layout)
          @layout = layout
          @steps = {}
        end

        # A trace cannot be dumped. The empty cache fits no layout, so the copy traces anew.
        def marshal_dump = nil
        def marshal_load(_) = initialize(nil)
        def encode_with(coder) = coder.map = {}
        def init_with(_coder) = initialize(nil)
      end
    end
  end
end
