# frozen_string_literal: true

require "optparse"
require_relative "../hub"

module TensorFlow
  module CLI
    # `tensorflow-ruby fetch`.
    module FetchCommand
      USAGE = "Usage: tensorflow-ruby fetch NAME [--revision R]"

      # Returns the model's folder.
      def self.run(words)
        options = {}
        parser = OptionParser.new(USAGE)
        parser.on("--revision R")
        names = parser.parse(words, into: options)
        raise InvalidArgumentError, USAGE unless names.size == 1

        Hub.update(names.first, **options)
      end
    end
  end
end
