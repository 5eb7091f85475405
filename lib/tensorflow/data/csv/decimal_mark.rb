# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # Tells "." from "," by the numbers of all float columns. 1.234 and 1,234 alone tell nothing,
      # since either mark may also group thousands.
      module DecimalMark
        KINDS = {"." => %i[point point_or_group], "," => %i[comma comma_or_group]}.freeze

        class << self
          def of(columns, given, separators)
            floats = columns.select { _1.dtype in :float | :double }
            mark = given || guess(floats, separators)
            column, stranger = find(floats, *KINDS.except(mark).values.first)
            return mark unless column

            column.refuse(stranger, "is no number with the decimal mark #{mark.inspect}; " \
                                    "pass decimal:, thousands: or #{column.as(:string)}")
          end

          private

          # Between commas, "1,5" is as likely a list, and 1.234 is what programs write.
          def guess(columns, separators)
            return "." if separators.all?(",") || find(columns, :point)
            return "," if find(columns, :comma)

            column, unclear = find(columns, :point_or_group, :comma_or_group)
            return "." unless column

            mark = unclear.text[/[.,]/].inspect
            column.refuse(unclear, "may have decimals or thousands; " \
                                   "pass decimal: #{mark} or thousands: #{mark}")
          end

          # The first column with a cell of these kinds, and that sighting.
          def find(columns, *kinds)
            column = columns.find { _1.first(*kinds) }
            column && [column, column.first(*kinds)]
          end
        end
      end
    end
  end
end
