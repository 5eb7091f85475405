# frozen_string_literal: true

require_relative "../tracking/state"

module TensorFlow
  module Formats
    # What a checkpoint lacks because version 1 of the gem never saved it, such as a variable in a
    # Struct or a layer kept in @output. Such a checkpoint restores with a warning. One of these
    # serves all passes of a restore.
    class Omissions
      LISTED_PATHS = 8

      def initialize(prefix)
        @prefix = prefix
        @paths = []
      end

      # Those of the `missing` things that the restore may leave as they are. `matched` has as its
      # keys all that the checkpoint has a node for.
      def among(missing, matched)
        return [] if missing.empty?

        states = matched.keys.grep(Module).map { |object| Tracking::State.of(object) }
        absent = states.flat_map(&:unsaved_by_version1).reject { |object| matched.key?(object) }
        unsaved = Tracking::Tree.walk(absent)
        omitted = missing.select { |object| unsaved.key?(object) }
        return [] if omitted.empty? && @paths.empty?

        omitted + out_of_place(missing, states)
      end

      def announce(paths)
        return if paths.empty?

        @paths.concat(paths)
        listed = paths.first(LISTED_PATHS).map { |path| path.join("/") }.join(", ")
        warn "The checkpoint #{@prefix} does not restore #{listed}, " \
             "since earlier versions of this gem left some layers and variables out of a save"
      end

      private

      # An optimizer's slots are stored by position. Once those of a layer are absent, none of the
      # others can be told apart.
      def out_of_place(missing, states)
        lacking = missing.to_h { |object| [object, true] }
        groups = states.map(&:saved_by_position)
        groups.select { |variables| variables.any?(&lacking) }.flatten(1)
      end
    end
  end
end
