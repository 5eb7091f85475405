# frozen_string_literal: true

require_relative "../files/paths"

module TensorFlow
  module Data
    # Finds the files of `list_files`.
    module FilePatterns
      extend Dispatch::Support

      class << self
        # The sorted paths, of which there is at least one.
        def matches(patterns, base)
          patterns = Dispatch::Structure.flatten(known(patterns)).map { text(_1, "a pattern") }
          base &&= text(base, "base")
          paths = patterns.flat_map { |pattern| base ? within(base, pattern) : anywhere(pattern) }
          return paths.map { |path| Files::Paths.text(path) }.uniq.sort if paths.any?

          invalid!("no files match #{patterns.inspect}#{" in #{base.inspect}" if base}")
        end

        private

        def text(given, name)
          path = given.respond_to?(:to_path) ? given.to_path : given
          return Files::Paths.text(path) if path.is_a?(String) && !path.b.include?("\0")

          invalid!("#{name} must be a String or a Pathname with no NUL byte, got #{brief(given)}")
        end

        def anywhere(pattern)
          return Dir.glob(pattern) unless SourceFile.url?(pattern)

          Dispatch::Scope.eagerly { op(:MatchingFiles, pattern).value }
        end

        def within(base, pattern)
          if File.absolute_path?(pattern) || base.empty? || SourceFile.url?(base)
            invalid!("base: takes a local folder, and patterns that are relative to it")
          end

          Dir.glob(pattern, base:).map { |name| File.join(base, Files::Paths.text(name)) }
        end
      end
    end
    private_constant :FilePatterns
  end
end
