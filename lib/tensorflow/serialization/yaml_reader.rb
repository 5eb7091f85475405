# frozen_string_literal: true

require_relative "stored_tensor"

module TensorFlow
  module Serialization
    # Psych allocates an object and then fills it in, but a tensor is made whole. The one form whose result Psych takes
    # from a call is a String subclass's, `klass.allocate.replace(text)`, so a tensor is stored in that form. Nothing has
    # to be registered with Psych, which may therefore be loaded at any time.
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
        raise DataLossError, "this YAML holds none of the tensor's values; a release that could not store them wrote it"
      end
    end
  end
end
