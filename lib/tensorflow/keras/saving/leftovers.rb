# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Judges the weights in a file for which a model has no place.
      #
      # A layer with more weights than it has here would compute something else. Whole layers may be
      # left over, as when a model takes the weights of one with another head.
      class Leftovers
        # Python also stores what the metrics of the last epoch had counted, and the optimizers of
        # inner models.
        UNUSED = %r{(\A|/)_?(compile_)?metrics/|/optimizer/}
        # Such as those that the `compile` of a GAN keeps. They are not there until it has run.
        OWN_OPTIMIZER = %r{(\A|/)\w*optimizer\w*/vars/}
        LISTED_LAYERS = 8

        # `layers`, and the metrics and optimizers in `others`, are by path. `whole:` says that the
        # model was made from this file, so that a subclass must have all the layers that it had.
        def initialize(layers, others, whole:)
          @layers = layers
          @others = others
          @whole = whole
        end

        def check(paths)
          paths = paths.grep_v(UNUSED).reject { |path| holder(path).is_a?(Metrics::Metric) }.sort
          of_optimizers, paths = paths.partition { holder(_1) || OWN_OPTIMIZER.match?(_1) }
          paths.each { |path| check_one(path) }
          warn_of(paths.map { layer_path(_1) }, "has no layer for the file's weights")
          warn_of(of_optimizers.map { folder_of(_1) }, "does not restore the optimizers")
        end

        private

        def folder_of(path) = path.rpartition("/vars/").first
        def holder(path) = @others[folder_of(path)]

        # The path of the innermost listed layer that a weight's path goes through.
        def layer_path(path) = path[%r{\A(layers/[^/]+/)*}].chomp("/")

        def nearest_layer(path)
          path = path.rpartition("/").first until @layers.key?(path)
          @layers[path]
        end

        def check_one(path)
          layer = nearest_layer(path)
          is_own = !Declaration.built_in?(layer.class)
          return unless @layers.key?(layer_path(path)) || (@whole && is_own)

          advice = "; it is not built, so call or build it in build_from_config" unless layer.built?
          Backend.invalid!("#{layer.name} has no weight for the file's #{path}#{advice}")
        end

        def warn_of(folders, problem)
          return if folders.empty?

          listed = folders.uniq.first(LISTED_LAYERS).join(", ")
          warn "#{@layers[""].name} #{problem} at #{listed}, so they are left out"
        end
      end
    end
  end
end
