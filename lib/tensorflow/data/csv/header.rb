# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # Finds where a file's table starts, and what its columns are called.
      class Header
        include Dispatch::Support

        NUMBER = /\A[-+]?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?\z/i
        VALUE = Regexp.union(NUMBER, /\A(true|false|\d{4}-\d\d-\d\d.*)\z/i)
        YEAR = /\A(19|20)\d\d\z/

        def initialize(head, options)
          @head = head
          @options = options
          @first, *@below = options.skip || options.header == false ? head.rows : below_title
          invalid!("it has no rows") unless @first
          check_is_header if options.header.nil?
        end

        def line = @first.line

        # The number of lines above the first row of values.
        def lines_above = header? ? @first.last_line : @head.skip

        # nil for a column with no name.
        def names
          return given_names if @options.names

          header? ? own_names : [nil] * @first.cells.size
        end

        # As the extension takes it. The rows may all end in a spare separator. In one row alone,
        # a spare cell means that the others have moved.
        def shape
          own = @first.cells.size
          below = @below.map { _1.cells.size }.uniq
          usual = below.one? ? below : below.select { _1 < own }
          widths = [own, *usual].select { _1 >= names.size }
          [names.size, widths, header? ? @first.cells : []]
        end

        private

        def header? = @options.header != false

        def own_names
          names = @first.cells.map { _1.strip.empty? ? nil : _1.strip.to_sym }
          names.pop while names.size > 1 && names.last.nil?
          names
        end

        def given_names
          names = @options.names
          return names if names.size <= @first.cells.size

          invalid!("line #{line} has #{@first.cells.size} cells, but names: has #{names.size}")
        end

        def below_title
          rows = @head.rows
          # In a table of one column, every row looks like a title.
          return rows if @head.fit.zero? || rows.all? { _1.filled == 1 }

          count = (0...rows.size).find { |index| !title?(rows[index], rows[index + 1]) }
          title, table = rows.partition.with_index { |_, index| index < count }
          return table if title.empty?
          return table if set_apart?(title, table.first) || names_values?(*table)

          invalid!("line #{title.first.line} may be a title or the header; pass skip: " \
                   "#{table.first.line - 1} if line #{table.first.line} is the header, " \
                   "or else skip: #{@head.skip} and separator:")
        end

        # A row of one cell, or a row of a few cells above a blank line. But a header may have its
        # only name in its last cell: pandas writes that above a series and its index.
        def title?(row, following)
          return false unless following
          return true if row.cells.size == 1
          return true if row.filled == 1 && row.cells.last.empty?
          return false if row.filled == 1 && @head.width == 2

          blank_between?(row, following) && row.filled * 2 <= following.filled
        end

        # By a blank line, or by the empty cells that a spreadsheet fills a title's row with.
        # Several such rows may instead be the top of a table whose other columns start empty.
        def set_apart?(title, header)
          blank_between?(title.last, header) || (title.one? && title.first.cells.size > 2)
        end

        def blank_between?(row, following) = following.line > row.last_line + 1

        # Whether some column has a word above nothing but numbers, dates or booleans.
        def names_values?(first, *below)
          first.cells.each_with_index.any? do |name, place|
            values = below.filter_map { _1.cells[place] }.reject { gap?(_1) }
            word?(name) && values.any? && values.all?(VALUE)
          end
        end

        def word?(cell) = cell.match?(/[[:alpha:]]/) && !cell.match?(VALUE) && !gap?(cell)

        def gap?(cell)
          _, missing, gaps = @options.notation
          cell.empty? || missing.include?(cell) || gaps.any? { _1.casecmp?(cell) }
        end

        # pandas numbers the rows from 0, and R from 1, in a first column with no name.
        def above_row_numbers?
          return false unless @first.cells.first.empty? && @below.size > 1

          numbers = @below.map { _1.cells.first }
          [0, 1].any? { |start| numbers == Array.new(numbers.size) { (start + _1).to_s } }
        end

        # As in `country,2019,2020`: years in a series, above cells that are mostly no years.
        def names_years?
          places = @first.cells.each_index.select { @first.cells[_1].match?(VALUE) }
          years = @first.cells.values_at(*places)
          return false unless years.all?(YEAR) && series?(years.map(&:to_i))

          below = @below.flat_map { _1.cells.values_at(*places) }.compact.reject { gap?(_1) }
          below.grep(YEAR).size * 2 < below.size
        end

        # Neighbours, or at least three at even steps.
        def series?(numbers)
          steps = numbers.each_cons(2).map { |one, following| following - one }
          steps.uniq.one? && steps.first.nonzero? && (steps.first.abs == 1 || steps.size > 1)
        end

        def check_is_header
          return if names_values?(@first, *@below) || above_row_numbers? || names_years?

          if (value = @first.cells.find { _1.match?(VALUE) })
            invalid!("line #{line} holds #{value.inspect}, so it may be a header or a row; " \
                     "pass header: true or header: false, or skip: if it is a title")
          end
          return unless @options.names

          invalid!("line #{line} may be a header or a row; with names:, pass header: true or false")
        end
      end
    end
  end
end
