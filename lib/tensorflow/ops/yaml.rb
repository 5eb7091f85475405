# frozen_string_literal: true

require_relative "serialization"

module TensorFlow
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
  private_constant :YAMLReader

  # YAML: the fields of a job's payload, as JSON.
  class Tensor
    # @api private
    def self.allocate = YAMLReader.new

    # @api private
    def encode_with(coder)
      Loading.library("json")
      coder.represent_scalar(YAMLReader::TAG, JSON.generate(StoredTensor.payload(self)))
    end
  end

  # YAML gives a new variable with the same value.
  class Variable
    YAML_KEYS = %w[version value name trainable].freeze
    private_constant :YAML_KEYS

    # @api private
    def encode_with(coder) = YAML_KEYS.zip(marshal_dump) { |key, field| coder[key] = field }

    # @api private
    def init_with(coder) = marshal_load(coder.map.values_at(*YAML_KEYS))
  end

  # YAML gives a frozen spec again.
  class TensorSpec
    YAML_KEYS = %w[version shape dtype name].freeze
    private_constant :YAML_KEYS

    # @api private
    # The dtype goes as a String, since `safe_load` refuses Symbols.
    def encode_with(coder)
      YAML_KEYS.zip([StoredTensor::VERSION, shape, dtype.name, name]) { |key, field| coder[key] = field }
    end

    # @api private
    # The first release wrote these same fields with no version.
    def init_with(coder) = marshal_load({"version" => 1, **coder.map}.values_at(*YAML_KEYS))
  end
end
