# frozen_string_literal: true

module TensorFlow
  module Data
    # The steps whose elements come from other engines.
    class Stream
      class << self
        # The same elements, for steps that run in Ruby.
        def of(pipeline) = new(pipeline.spec) { |out| pipeline.each { |element| out << element } }

        def chain(engines)
          merge(engines) do |out|
            engines.each { |engine| engine.each { |element| out << element } }
          end
        end

        # A stream of elements from these engines. It has a spec only if each has declared one.
        def merge(engines, &)
          return WindowStream.new(&) if engines.any?(WindowStream)

          specs = engines.map { |engine| declared_spec(engine) }
          new(specs.all? ? SharedSpec.of(specs) : nil, &)
        end

        # The engine's spec, or nil where it would have to be read for that.
        def declared_spec(engine) = engine.is_a?(Stream) ? engine.known_spec : engine.spec
      end

      def known_spec = @spec
    end
  end
end
