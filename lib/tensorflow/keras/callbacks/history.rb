# frozen_string_literal: true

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
          logs.each do |name, value|
            @history[name.to_s] ||= []
            @history[name.to_s] << value
          end
        end

        # One figure's value in each epoch, or nil.
        def [](name) = @history[name]

        # Its class and all figures.
        def inspect = "#<#{self.class} #{@history}>"
      end
    end
  end
end
