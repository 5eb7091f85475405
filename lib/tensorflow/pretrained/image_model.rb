# frozen_string_literal: true

require_relative "architectures/res_net"
require_relative "architectures/vit"
require_relative "model"
require_relative "photos"

module TensorFlow
  module Pretrained
    # A pretrained network for photos, from {Pretrained.load}.
    #
    # A photo is a path, an IO such as an upload, or a tensor of pixels from 0 to 255. Several are
    # an Array of those, or a tensor `[photos, height, width, channels]`.
    class ImageModel < Model
      # A larger batch is no faster on a CPU, and needs more memory.
      BATCH_SIZE = 8
      private_constant :BATCH_SIZE

      # The classes of one photo as `[{label:, score:}, ...]`, best first, or for several photos an
      # Array of those. `top:` keeps only so many.
      #
      # @example
      #   model = Tf::Pretrained.load("pretrained/photos")
      #   model.classify("pretrained/photo.png", top: 2).map(&:keys) # => [%i[label score]] * 2
      def classify(photos, top: nil)
        super(Photos.several?(photos) ? Photos.list(photos) : photos, top:)
      end

      # The features that a head reads, as floats: `[width]` for one photo, and `[photos, width]`
      # for several. They are not normalized.
      #
      # @example
      #   Tf::Pretrained.load("pretrained/photos").embed("pretrained/photo.png").shape # => [16]
      def embed(photos)
        predicting("embed") do
          list = Photos.list(photos)
          next Tf.zeros([0, base.outputs.first.shape.last], dtype: :float) if list.empty?

          features = labels ? in_batches(list) { base_runner.call(_1) } : outputs_for(list)
          Photos.several?(photos) ? features : features[0]
        end
      end

      # What {#keras} takes: the photos, resized and cropped as the model's publishers do it, as
      # floats from 0 to 255, `[photos, height, width, 3]`. One photo gives a batch of one.
      def preprocess(photos)
        Dispatch::Scope.eagerly do
          resized = Photos.list(photos).map { |photo| @processor.call(Photos.pixels(photo)) }
          next Tf.zeros([0, *@processor.size, 3], dtype: :float) if resized.empty?

          Tf.cast(Tf.stack(resized), :float)
        end
      end

      # Batches of `[preprocessed photos, label numbers]` for `fit`, from a folder that has a folder
      # for each of {#labels}. Each pass reads the files again, so it holds one batch at a time.
      def dataset(folder, batch_size: 16, shuffle: true, seed: nil)
        require_head("label photos")
        examples = Photos::LabelledFolder.new(folder, labels)
        examples.dataset(@processor.size, batch_size:, shuffle:, seed:) { preprocess(_1)[0] }
      end

      private

      def prepare(checkpoint) = @processor = Photos::Processor.new(checkpoint)
      def build(architecture) = architecture.build(labels&.size, @processor)
      def outputs_for(photos) = in_batches(photos) { |pixels| run(pixels) }
      def base = @network.keras.get_layer(Architectures::PhotoNetwork::BASE)

      # Two threads may each make one, which is harmless.
      def base_runner = @base_runner ||= Runner.new(base, false, nil)

      def in_batches(photos)
        with_progress(photos.size, "photo") do |advance|
          outputs = photos.each_slice(BATCH_SIZE).map do |batch|
            yield(preprocess(batch)).tap { advance.call(batch.size) }
          end
          Tf.concat(outputs, 0)
        end
      end
    end
  end
end
