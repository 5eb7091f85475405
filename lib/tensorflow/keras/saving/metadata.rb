# frozen_string_literal: true

require "json"
require_relative "model_config"

module TensorFlow
  module Keras
    module Saving
      # The metadata.json of a .keras file, which says what wrote it.
      module Metadata
        NAME = "metadata.json"
        # The release whose layout the gem writes.
        KERAS_VERSION = "3.16.0"
        # The version of what the gem adds to that layout, such as a FeatureSpace and a model's
        # classes. Python ignores it. Raise it when an earlier release would misread a file.
        RUBY_FORMAT = 1

        class << self
          def json
            date_saved = Time.now.strftime("%F@%T")
            JSON.generate(keras_version: KERAS_VERSION, date_saved:, ruby_format: RUBY_FORMAT)
          end

          # Its entries. Raises for a file from a later release of the gem.
          def read(archive, most_bytes)
            entries = parse(archive, most_bytes)
            found = entries.fetch("ruby_format", RUBY_FORMAT)
            return entries if found == RUBY_FORMAT

            raise DataLossError, "it has ruby_format #{found.inspect[0, 20]}, and this gem reads " \
                                 "#{RUBY_FORMAT}; it is damaged, or from a later release"
          end

          private

          # A file that does not say is read as one of the present release.
          def parse(archive, most_bytes)
            Hash.try_convert(JSON.parse(archive.read(NAME, most_bytes))) || {}
          rescue NotFoundError, DataLossError, *ModelConfig::MALFORMED
            {}
          end
        end
      end
    end
  end
end
