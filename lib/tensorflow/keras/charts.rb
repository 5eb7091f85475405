# frozen_string_literal: true

require_relative "display_text"
require_relative "charts/chart"
require_relative "charts/curve"
require_relative "charts/svg"
require_relative "charts/text"

module TensorFlow
  module Keras
    # What `History#plot` draws.
    module Charts
      extend Dispatch::Support

      COLUMNS = (24..1000)
      # A wider terminal gets charts of this width.
      USUAL_COLUMNS = 100
      PIXELS = (320..10_000)
      USUAL_PIXELS = 640

      class << self
        # A chart for each figure and its validation twin. `places` has, for each figure, the
        # indexes in `epochs` at which it was logged.
        def of(figures, epochs, places, wanted)
          numbers = epoch_numbers(epochs)
          curves = figures.to_h do |name, values|
            [name.to_s, Curve.new(name.to_s, values, epochs_of(values, numbers, places[name.to_s]))]
          end
          curves.select! { |_, curve| curve.numeric? }
          raise FailedPreconditionError, "this history has no figures to plot" if curves.empty?

          chosen(curves.keys, wanted).map { |name| Chart.new(curves[name], curves["val_#{name}"]) }
        end

        def print(charts, io, width)
          columns = width ? checked_width(width, COLUMNS) : terminal_columns(io)
          ascii = (io.external_encoding || Encoding.default_external) != Encoding::UTF_8
          io.puts(charts.map { |chart| Text.new(chart, columns, ascii).to_s }.join("\n\n"))
        end

        def write(charts, path, width)
          file = Files::Paths.full(path)
          unless File.extname(file).b.casecmp?(".svg")
            invalid!("plot writes SVG, so the path must end in .svg, got #{brief(path)}")
          end

          pixels = checked_width(width || USUAL_PIXELS, PIXELS)
          Files::Atomic.write(file, Svg.document(charts, pixels))
        end

        private

        # Epochs are shown from 1, as `fit` does. Those of several runs are numbered straight on.
        def epoch_numbers(epochs)
          epochs == epochs.uniq.sort ? epochs.map(&:succ) : [*1..epochs.size]
        end

        # The Arrays of a history are its user's to change.
        def epochs_of(values, numbers, places)
          return numbers if values.size == numbers.size

          found = numbers.values_at(*places)
          found.size == values.size && found.all? ? found : [*1..values.size]
        end

        def chosen(names, wanted)
          return without_twins(names) if wanted.nil?

          wanted = Array(wanted).map(&:to_s)
          return without_twins(wanted.uniq) if wanted.any? && (wanted - names).empty?

          invalid!("metrics: must be among #{names.inspect}, got #{wanted.inspect}")
        end

        # A validation figure is drawn in the chart of its training figure.
        def without_twins(names)
          names.sort_by(&:size).each_with_object(names.dup) do |name, kept|
            kept.delete("val_#{name}") if kept.include?(name)
          end
        end

        def checked_width(width, range)
          return width if width.is_a?(Integer) && range.cover?(width)

          invalid!("width: must be an Integer in #{range}, got #{brief(width)}")
        end

        def terminal_columns(io)
          Loading.library("io/console") if io.tty?
          columns = io.winsize.last.nonzero? if io.tty? && io.respond_to?(:winsize)
          (columns || ENV["COLUMNS"].to_i.nonzero? || 80).clamp(COLUMNS.begin, USUAL_COLUMNS)
        end
      end
    end
    private_constant :Charts
  end
end
