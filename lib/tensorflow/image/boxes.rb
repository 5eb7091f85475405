# frozen_string_literal: true

module TensorFlow
  # Bounding boxes.
  module Image
    Detections = results(:nmsed_boxes, :nmsed_scores, :nmsed_classes, :valid_detections)
    private_constant :Detections

    class << self
      # Draws the outlines of boxes, one pixel wide, on a copy of a batch of float images.
      #
      # `boxes` is `[batch, boxes, 4]`, each `[top, left, bottom, right]` from 0 to 1. `colors` has
      # a row of channel values for each colour, and the boxes take them in turn.
      #
      # @example
      #   images = Tf.zeros([1, 3, 3, 1], dtype: :float)
      #   drawn = Tf::Image.draw_bounding_boxes(images, [[[0.0, 0.0, 1.0, 1.0]]], [[9.0]])
      #   Tf.squeeze(drawn) # => [[9.0, 9.0, 9.0], [9.0, 0.0, 9.0], [9.0, 9.0, 9.0]]
      def draw_bounding_boxes(images, boxes, colors)
        op(:DrawBoundingBoxesV2, images, boxes, colors)
      end

      # Picks up to `max_output_size` boxes, best score first, and returns their indices. It passes
      # over a box whose intersection over union with a picked one is above `iou_threshold:`, and
      # one whose score is not above `score_threshold:`.
      #
      # `boxes` is `[boxes, 4]`, each `[top, left, bottom, right]` in any one unit. `scores` is
      # `[boxes]`.
      #
      # @example
      #   boxes = [[0.0, 0.0, 10.0, 10.0], [0.0, 1.0, 10.0, 11.0], [50.0, 50.0, 60.0, 60.0]]
      #   Tf::Image.non_max_suppression(boxes, [0.8, 0.9, 0.3], 10) # => [1, 2]
      def non_max_suppression(boxes, scores, max_output_size, iou_threshold: 0.5,
                              score_threshold: -Float::INFINITY)
        op(:NonMaxSuppressionV3, boxes, scores, max_output_size, iou_threshold, score_threshold)
      end

      # Like `non_max_suppression`, but returns `[indices, scores]`. With a `soft_nms_sigma:` above
      # 0, an overlap lowers a box's score instead of removing the box, and the smaller the sigma,
      # the more it does.
      #
      # @example
      #   boxes = [[0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 1.0, 1.0]]
      #   Tf::Image.non_max_suppression_with_scores(boxes, [0.8, 0.9], 10) # => [[1], [0.9]]
      #   Tf::Image.non_max_suppression_with_scores(boxes, [0.8, 0.9], 10, soft_nms_sigma: 0.5)
      #   # => [[1, 0], [0.9, 0.8 * Math.exp(-1)]]
      def non_max_suppression_with_scores(boxes, scores, max_output_size, iou_threshold: 0.5,
                                          score_threshold: -Float::INFINITY, soft_nms_sigma: 0.0)
        indices, new_scores = op(:NonMaxSuppressionV5, boxes, scores, max_output_size,
                                 iou_threshold, score_threshold, soft_nms_sigma)
        [indices, new_scores]
      end

      # Like `non_max_suppression`, with a measure of your own: `overlaps` is `[boxes, boxes]`, and
      # says how much each pair overlaps.
      #
      # @example
      #   overlaps = [[1.0, 0.7], [0.7, 1.0]]
      #   Tf::Image.non_max_suppression_overlaps(overlaps, [0.8, 0.9], 10) # => [1]
      def non_max_suppression_overlaps(overlaps, scores, max_output_size, overlap_threshold: 0.5,
                                       score_threshold: -Float::INFINITY)
        op(:NonMaxSuppressionWithOverlaps,
           overlaps, scores, max_output_size, overlap_threshold, score_threshold)
      end

      # `non_max_suppression` for each class of each image in a batch. `scores` is
      # `[batch, boxes, classes]`. `boxes` is `[batch, boxes, classes, 4]`, or
      # `[batch, boxes, 1, 4]` if the classes share them.
      #
      # Returns an Array of four tensors, with the readers `nmsed_boxes`, `nmsed_scores`,
      # `nmsed_classes` and `valid_detections`. The first three have `max_total_size` entries for
      # each image, padded with zeros, and the last says how many are real. The classes are floats.
      #
      # - `pad_per_class:` pads to no more than `max_output_size_per_class` times the classes.
      # - `clip_boxes:` clips the coordinates to the range from 0 to 1. Turn it off for pixels.
      #
      # @example
      #   boxes = [[[[0.0, 0.0, 0.5, 0.5]]]]
      #   found = Tf::Image.combined_non_max_suppression(boxes, [[[0.2, 0.9]]], 1, 3)
      #   found.nmsed_scores # => [[0.9, 0.2, 0.0]]
      #   found.nmsed_classes # => [[1.0, 0.0, 0.0]]
      #   found.valid_detections # => [2]
      def combined_non_max_suppression(boxes, scores, max_output_size_per_class, max_total_size,
                                       iou_threshold: 0.5, score_threshold: -Float::INFINITY,
                                       pad_per_class: false, clip_boxes: true)
        outputs = op(:CombinedNonMaxSuppression, boxes, scores, max_output_size_per_class,
                     max_total_size, iou_threshold, score_threshold, pad_per_class:, clip_boxes:)
        Detections.new(outputs)
      end
    end
  end
end
