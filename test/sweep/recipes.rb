# frozen_string_literal: true

require_relative "datasets"
require_relative "features"
require_relative "keras_functions"
require_relative "windows"

# The targets that are made of near misses.
module Sweep
  def self.recipes = [Layers, Windows, KerasFunctions, Composites, Features, Datasets].flat_map(&:all)
end
