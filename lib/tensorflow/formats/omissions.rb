# frozen_string_literal: true

require_relative "../tracking/tree"

module TensorFlow
  module Formats
    # What a checkpoint lacks because earlier versions of the gem never saved it, such as a layer kept in @output.
    # Such a checkpoint restores with a warning. One of these serves all passes of a restore.
    class Omissions
      def initialize(prefix)
        @prefix = prefix
        @paths = []
      end

      # Of the `missing` things, those that may be. `modules` are the ones that the checkpoint has.
      def among(missing, modules)
        return [] if missing.empty?

        unsaved = Tracking::Tree.walk(modules.flat_map { |object| object.__send__(:once_unsaved) })
        omitted = missing.select { |object| unsaved.key?(object) }
        return omitted if omitted.empty? && @paths.empty?

        omitted + shifted(missing, modules)
      end

      def announce(paths)
        return if paths.empty?

        @paths.concat(paths)
        warn "The checkpoint #{@prefix} does not restore #{paths.first(8).map { _1.join("/") }.join(", ")}, " \
             "since earlier versions of this gem left some layers out of a save"
      end

      private

      # An optimizer's slots are stored by position. Once those of a layer are absent, none can be told apart.
      def shifted(missing, modules)
        groups = modules.map { |object| object.__send__(:saved_by_position) }
        lacking = missing.to_h { |object| [object, true] }
        groups.select { |variables| variables.any?(&lacking) }.flatten(1)
      end
    end
  end
end
