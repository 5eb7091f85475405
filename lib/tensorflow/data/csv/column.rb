# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # Chooses a column's type from the kinds of cell in it, which core/src/csv/cell.rs lists.
      class Column
        include Dispatch::Support

        # The cells of one kind in one file: how many, the first, and whether any differs from it.
        Sighting = Struct.new(:kind, :cells, :line, :text, :varied, :path)

        GAPS = %i[missing gap].freeze
        INTEGERS = %i[integer long_integer].freeze
        FLOATS = %i[point comma point_or_group comma_or_group float].freeze
        NUMBERS = (INTEGERS + FLOATS).freeze
        # With this many numbers for each word, the words are more likely mistakes than values.
        NUMBERS_PER_STRAY = 9

        attr_reader :name

        def initialize(name, given_dtype, sightings)
          @name = name
          @given_dtype = given_dtype
          @sightings = sightings
        end

        def dtype = @dtype ||= @given_dtype || guess
        def given? = !@given_dtype.nil?
        def empty? = @sightings.all? { _1.kind == :missing }

        # Booleans with gaps are the texts "true", "false" and "", as in `Dataset.from_records`.
        def spells_booleans?
          !given? && dtype == :string && count(:bool).positive? && !first(:text, :code, *NUMBERS)
        end

        # The first sighting of one of these kinds.
        def first(*kinds) = of(kinds).min_by(&:line)

        # A label that is NaN would spoil a model's weights without a word.
        def check_as_label
          gap = dtype == :string && !spells_booleans? ? first(:missing) : first(*GAPS)
          return if given? || !gap

          refuse(gap, "is no label; mend the row, or pass #{as(dtype)} to keep it")
        end

        def refuse(sighting, problem)
          invalid!("#{sighting.path}: line #{sighting.line}, column #{name}: " \
                   "#{sighting.text.inspect} #{problem}")
        end

        # The option that gives this column a type.
        def as(dtype)
          key = name.match?(/\A[[:alpha:]_][[:word:]]*\z/) ? name : name.name.inspect
          "types: {#{key}: :#{dtype}}"
        end

        private

        def of(kinds) = @sightings.select { kinds.include?(_1.kind) }
        def count(*kinds) = of(kinds).sum(&:cells)

        def guess
          return beside_words if first(:text)
          return with_codes if first(:code)

          refuse_formatted if first(:formatted)
          return first(*NUMBERS, *GAPS) ? :string : :bool if first(:bool)
          return float_for(first(*FLOATS)) if first(*FLOATS)

          first(*INTEGERS) ? for_integers : :string
        end

        def beside_words
          values = count(:bool, *NUMBERS)
          words = of(%i[text])
          one_word = words.none?(&:varied) && words.uniq(&:text).one?
          stray = one_word ? values.positive? : values >= NUMBERS_PER_STRAY * count(:text)
          return :string if !stray || first(:code)

          word = first(:text)
          refuse(word, "is text among #{first(*NUMBERS) ? "numbers" : "booleans"}; pass " \
                       "missing: [#{word.text.inspect}] if it means no value, or #{as(:string)}")
        end

        def with_codes
          return :string unless first(*FLOATS)

          refuse(first(:code), "would lose digits as a number, but the column also has " \
                               "decimals; pass #{as(:string)} or #{as(:float)}")
        end

        def refuse_formatted
          refuse(first(:formatted), "is not a plain number; pass thousands: if its digits are " \
                                    "grouped, or else #{as(:string)}")
        end

        # Only a float has a value for a gap.
        def for_integers
          gap = first(*GAPS)
          gap ? float_for(gap) : :int64
        end

        # `cause` is the sighting that only a float can hold.
        def float_for(cause)
          return :float unless (long = first(:long_integer))

          what = GAPS.include?(cause.kind) ? "gap" : "number"
          refuse(long, "would lose digits as a float32, which the #{what} in line #{cause.line} " \
                       "needs; pass #{as(:string)}, #{as(:double)} or #{as(:float)}")
        end
      end
    end
  end
end
