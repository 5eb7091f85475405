# frozen_string_literal: true

require_relative "../files/atomic"
require_relative "child_process"
require_relative "source"

module TensorFlow
  module Conversion
    # `Lite.convert`.
    module Command
      class << self
        def run(model, destination, quantize:, signature:, **options)
          destination = Files::Paths.full(destination)
          options.update(quantize: weights(quantize), signature: signature&.to_s)
          bytes = Source.as_folder(source(model)) { |folder| convert(model, folder, options) }
          Files::Atomic.write(destination, bytes)
          destination
        end

        private

        def weights(given)
          name = given.is_a?(String) ? given.to_sym : given
          return name if Converter::WEIGHTS.key?(name)

          raise InvalidArgumentError,
                "quantize: must be nil, :int8 or :float16, got #{given.inspect}"
        end

        def path?(model) = model.is_a?(String) || model.respond_to?(:to_path)

        # A SavedModel's folder, or a Keras model.
        def source(model)
          return source_at(model) if path?(model)
          return model if model.is_a?(Tf::Keras::Model)

          raise InvalidArgumentError, "expected a path or a Keras model, got #{model.class}"
        end

        def source_at(given)
          format, path = Formats::ModelFile.find(given)
          return path if format == :saved_model
          return Tf::Keras.load_model(path, compile: false) if format == :keras

          kind = format == :lite ? "a Lite model already" : "no SavedModel and no Keras file"
          raise InvalidArgumentError, "Cannot convert #{path}: it is #{kind}"
        end

        def convert(model, folder, options)
          ChildProcess.run(Job.new(folder:, **options))
        rescue UnimplementedError, InternalError, DeadlineExceededError => e
          name = Files::Paths.text(path?(model) ? File.path(model) : model.name)
          raise e.class, "Cannot convert #{name}: #{Files::Paths.text(e.message)}", cause: nil
        end
      end
    end
  end
end
