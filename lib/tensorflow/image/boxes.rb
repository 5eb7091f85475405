# frozen_string_literal: true

module TensorFlow
  # Bounding boxes.
  module Image
    Detections = results(:nmsed_boxes, :nmsed_scores, :nmsed_classes, :valid_detections)
    private_constant :Detections

    define_ops "images, boxes, colors", draw_bounding_boxes: :DrawBoundingBoxesV2

    class << self
      def non_max_suppression(boxes, scores, max_output_size, iou_threshold: 0.5, score_threshold: -Float::INFINITY)
        op(:NonMaxSuppressionV3, boxes, scores, max_output_size, iou_threshold, score_threshold)
      end

      def non_max_suppression_with_scores(boxes, scores, max_output_size, iou_threshold: 0.5,
                                          score_threshold: -Float::INFINITY, soft_nms_sigma: 0.0)
        outputs = op(:NonMaxSuppressionV5, boxes, scores, max_output_size, iou_threshold, score_threshold,
                     soft_nms_sigma)
        outputs.first(2)
      end

      def non_max_suppression_overlaps(overlaps, scores, max_output_size, overlap_threshold: 0.5,
                                       score_threshold: -Float::INFINITY)
        op(:NonMaxSuppressionWithOverlaps, overlaps, scores, max_output_size, overlap_threshold, score_threshold)
      end

      def combined_non_max_suppression(boxes, scores, max_output_size_per_class, max_total_size, iou_threshold: 0.5,
                                       score_threshold: -Float::INFINITY, pad_per_class: false, clip_boxes: true)
        Detections.new(op(:CombinedNonMaxSuppression, boxes, scores, max_output_size_per_class, max_total_size,
                          iou_threshold, score_threshold, pad_per_class:, clip_boxes:))
      end
    end
  end
end
