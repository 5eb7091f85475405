# frozen_string_literal: true

require_relative "../charts"

module TensorFlow
  module Keras
    module Callbacks
      # The figures of each epoch. `fit` returns one.
      class History < Callback
        # An Array for each figure, by its name as a String or a Symbol.
        attr_reader :history

        # The numbers of the epochs that ran.
        attr_reader :epoch

        def initialize
          super
          @history = TensorFlow::Model::Outputs.new
          @epoch = []
        end

        # Records the logs.
        def on_epoch_end(epoch, logs)
          @epoch << epoch
          note_places(logs)
          logs.each do |name, value|
            @history[name.to_s] ||= []
            @history[name.to_s] << value
          end
        end

        # One figure's value in each epoch, or nil.
        def [](name) = @history[name]

        # Draws a chart of each figure, with its validation curve. It prints them and returns nil,
        # or writes them to an SVG file and returns `path`. `metrics:` names the figures to draw.
        # `width:` is in columns, by default the terminal's, or in pixels for a file.
        #
        # @example
        #   history = Tf::Keras::Callbacks::History.new
        #   [0.9, 0.4].each_with_index { |loss, epoch| history.on_epoch_end(epoch, {loss:}) }
        #   history.plot("loss.svg") # => "loss.svg"
        def plot(path = nil, metrics: nil, width: nil)
          charts = Charts.of(@history, @epoch, @places || {}, metrics)
          path ? Charts.write(charts, path, width) : Charts.print(charts, $stdout, width)
          path
        end

        # Its class and all figures.
        def inspect = "#<#{self.class} #{@history}>"

        private

        # With `validation_freq:`, some epochs lack some figures.
        def note_places(logs)
          @places ||= {}
          logs.each_key { |name| (@places[name.to_s] ||= []) << (@epoch.size - 1) }
        end
      end
    end
  end
end
