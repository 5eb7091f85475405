# frozen_string_literal: true

module TensorFlow
  # Reading is done by the serving engines, which stand above what writes a SavedModel.
  module SavedModel
    # Python's name for {TensorFlow.load_model}. It gives a {Model}, not the object that was saved.
    def self.load(export_dir, tags: nil) = Tf.load_model(export_dir, tags:)
  end
end
