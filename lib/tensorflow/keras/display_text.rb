# frozen_string_literal: true

module TensorFlow
  module Keras
    # Makes users' text safe to show, and measures it in a terminal's columns.
    module DisplayText
      # Controls, line breaks, marks that reorder a line, and the two characters that XML forbids.
      UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\uFFFE\uFFFF]/
      EAST_ASIAN = /[\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\u{20000}-\u{3FFFD}]/
      FULL_WIDTH = /[\uFE30-\uFE6F\uFF00-\uFF60\uFFE0-\uFFE6]/
      EMOJI = /[\p{Emoji_Presentation}\uFE0F]/
      WIDE = Regexp.union(EAST_ASIAN, FULL_WIDTH, EMOJI)
      INVISIBLE = /\A[\p{Mn}\p{Me}\p{Cf}]+\z/

      class << self
        # The text in UTF-8. Bytes of no stated encoding are taken to be that already.
        def utf8(value)
          text = value.to_s
          unlabelled = [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
          return text.dup.force_encoding(Encoding::UTF_8) if unlabelled
          return text if text.encoding == Encoding::UTF_8

          text.encode(Encoding::UTF_8, undef: :replace, invalid: :replace)
        end

        # Valid UTF-8, with an escape for whatever is unsafe, or with `ascii:` is not ASCII.
        def safe(value, ascii: false)
          text = utf8(value).scrub { |bytes| escape(bytes.b) }.gsub(UNSAFE) { escape(_1) }
          ascii ? text.gsub(/[^[:ascii:]]/) { escape(_1) } : text
        end

        def width(text) = text.grapheme_clusters.sum { |cluster| cluster_width(cluster) }
        def ljust(text, columns) = text + (" " * (columns - width(text)))
        def rjust(text, columns) = (" " * (columns - width(text))) + text

        def truncate(text, columns)
          return text if width(text) <= columns

          used = "...".size
          kept = text.grapheme_clusters.take_while do |cluster|
            used += cluster_width(cluster)
            used <= columns
          end
          "#{kept.join}..."
        end

        private

        def escape(text) = text.dump[1...-1]

        def cluster_width(cluster)
          return 0 if cluster.match?(INVISIBLE)

          cluster.match?(WIDE) ? 2 : 1
        end
      end
    end
    private_constant :DisplayText
  end
end
