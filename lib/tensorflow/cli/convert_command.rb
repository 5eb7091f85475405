# frozen_string_literal: true

require "optparse"

module TensorFlow
  module CLI
    # `tensorflow-ruby convert`.
    module ConvertCommand
      USAGE = "Usage: tensorflow-ruby convert MODEL OUT [options]"

      class << self
        # Gives the line to print.
        def run(words)
          options = {}
          paths = parser.parse(words, into: options)
          raise InvalidArgumentError, USAGE unless paths.size == 2

          quantize, other = options.keys & %i[int8 float16]
          raise InvalidArgumentError, "give only one of --int8 and --float16" if other

          path = Tf::Lite.convert(*paths, quantize:, **options.slice(:signature, :tags, :check))
          "Wrote #{path} (#{File.size(path)} bytes)"
        end

        private

        def parser
          OptionParser.new(USAGE) do |parser|
            ["--int8", "--float16", "--signature NAME", "--[no-]check"].each { parser.on(_1) }
            parser.on("--tags A,B", Array)
          end
        end
      end
    end
  end
end
