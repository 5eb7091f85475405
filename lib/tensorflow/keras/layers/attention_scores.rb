# frozen_string_literal: true

require_relative "noise"

module TensorFlow
  module Keras
    module Layers
      # What attention layers do with scores of shape [..., query steps, value steps].
      module AttentionScores
        # The score of a hidden step, which the softmax turns into 0.
        HIDDEN = -1e9

        class << self
          # True where all the masks are, or nil without any.
          def all_of(masks) = masks.compact.reduce { |x, y| Math.logical_and(x, y) }

          # A mask of the value's steps, for every step of the query.
          def for_each_query(mask) = mask && Tf.expand_dims(Backend.cast_to(mask, :bool), -2)

          # What the masks of a layer with heads leave visible, or nil for all.
          def visible_to_heads(attention_mask, query_mask, *value_masks)
            masks = [attention_mask && Backend.cast_to(attention_mask, :bool),
                     query_mask && Masks.over_features(query_mask),
                     *value_masks.map { |mask| for_each_query(mask) }]
            all_of(masks.compact.map { Backend.rank_of(_1) == 4 ? _1 : Tf.expand_dims(_1, -3) })
          end

          def not_later(scores) = lag(scores) >= 0
          def within(scores, window) = Math.abs(lag(scores)) < window

          # A step that sees nothing attends evenly to all, or with `exact` to none.
          def softmax(scores, visible, exact:)
            return NN.softmax(scores) unless visible

            shares = NN.softmax(hide(scores, visible))
            exact ? Tf.where(visible, shares, 0.0) : shares
          end

          def prepare_dropout(layer)
            Noise.seed(layer, layer.seed) if layer.dropout.positive?
          end

          def drop(layer, shares, training)
            return shares unless training && layer.dropout.positive?

            Noise.generator(layer).dropout(shares, layer.dropout)
          end

          private

          # On LiteRT a `where` over all scores is slow, and one over the mask alone is not.
          def hide(scores, visible)
            return Tf.where(visible, scores, HIDDEN) unless Backend.serving?

            Math.minimum(scores, Tf.where(visible, Float::INFINITY, HIDDEN))
          end

          # How many steps each value lies before each query.
          def lag(scores)
            rows, columns = Backend.dims(scores).last(2)
            Tf.expand_dims(Tf.range(rows), 1) - Tf.range(columns)
          end
        end
      end
      private_constant :AttentionScores
    end
  end
end
