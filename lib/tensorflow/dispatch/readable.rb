# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # A value that may stand wherever a tensor does, as a Variable may. It has `read_value`, which
    # gives that tensor.
    module Readable
    end
  end
end
