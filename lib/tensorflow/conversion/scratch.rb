# frozen_string_literal: true

require "tmpdir"

module TensorFlow
  module Conversion
    # A folder that lasts for one block.
    module Scratch
      def self.folder(&)
        parent = begin
          Dir.tmpdir
        rescue ArgumentError
          raise FailedPreconditionError, "conversion needs a writable folder; set TMPDIR to one"
        end
        Dir.mktmpdir("tensorflow-convert", File.expand_path(parent), &)
      end
    end
  end
end
