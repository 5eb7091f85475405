# frozen_string_literal: true

require "etc"
require_relative "../models/model_file"

module TensorFlow
  module Lite
    # A .tflite file in memory, from which runners are compiled.
    class Source
      Slot = Struct.new(:key, :name, :dtype, :shape_signature, :scale, :zero_point)
      Signature = Struct.new(:index, :key, :inputs, :outputs)
      # What LiteRT calls the one signature of a file that declares none.
      UNNAMED = "<placeholder signature>"
      # More rarely helps a model of this size.
      MOST_DEFAULT_THREADS = 4

      def self.load_library
        return if Native.lite_loaded?

        tried = [*LibrarySearch.lite_paths, LibrarySearch::LITE_NAME].map do |path|
          Native.load_lite(path) or return nil
        end
        raise LibraryError, "No usable LiteRT library was found. Tried:\n  #{tried.join("\n  ")}\n" \
                            "Run `tensorflow-ruby install`."
      end

      def self.signatures(runner)
        runner.signatures.each_with_index.map do |(key, *sides), index|
          inputs, outputs = sides.map { |slots| slots.map { |fields| Slot.new(*fields) } }
          Signature.new(index, key == UNNAMED ? "serving_default" : key, inputs, outputs)
        end
      end

      def initialize(path, threads)
        @threads = threads ? Runtime.thread_count(threads) : default_threads
        bytes = ModelFile.read(path)
        raise InvalidArgumentError, "#{path} is not a .tflite model" unless bytes.byteslice(4, 4) == "TFL3"

        Source.load_library
        @file = Native::LiteFile.new(bytes)
      end

      def compile = Native::LiteRunner.new(@file, @threads)

      private

      def default_threads = Runtime.threads.nonzero? || [Etc.nprocessors, MOST_DEFAULT_THREADS].min
    end
    private_constant :Source
  end
end
