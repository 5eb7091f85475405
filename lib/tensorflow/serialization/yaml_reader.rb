# frozen_string_literal: true

require_relative "stored_tensor"

module TensorFlow
  module Serialization
    # What `Tensor.allocate` gives Psych, to read a tensor from YAML.
    #
    # Psych allocates an object and then fills it in, but a tensor is made whole. Only for a
    # subclass of String does Psych keep the result of a call, `klass.allocate.replace(text)`. So a
    # tensor is stored under such a tag. Nothing has to be registered with Psych, which may
    # therefore be loaded at any time.
    class YAMLReader
      TAG = "!ruby/string:TensorFlow::Tensor"

      def replace(text)
        Loading.library("json")
        begin
          StoredTensor.from_payload(JSON.parse(text))
        rescue JSON::ParserError
          raise DataLossError, "a stored tensor is damaged: its text is not JSON", cause: nil
        end
      end

      # What Psych calls for `!ruby/object:TensorFlow::Tensor {}`.
      def init_with(_coder)
        raise DataLossError, "this YAML holds none of the tensor's values; " \
                             "a release that could not store them wrote it"
      end
    end
  end
end
