# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # Lets passes over data share a model's metrics, step by step, and each get its own figures.
      # The other pass may be on another thread, in a callback or in a `trap` handler.
      class Scoreboard
        # One pass. `saved` has the values of the metrics' variables while another pass is using
        # those. `figures` is what a model's own step returned last.
        Pass = Struct.new(:saved, :figures)

        # What `evaluate` gives for these logs: the loss alone, or followed by the metrics.
        def self.figures(logs) = logs.size == 1 ? logs.values.first : logs.values

        def initialize(model, compilation)
          @model = model
          @compilation = compilation
          @lock = Concurrency::Lock.new
        end

        # Yields a Pass that starts from zero.
        def pass
          own = Pass.new
          yield own
        ensure
          @current = nil if @current.equal?(own)
        end

        # Runs the block while the metrics hold the counts of this pass.
        def turn(pass, &)
          return interrupt(pass, &) if @lock.owned?

          @lock.synchronize do
            switch_to(pass)
            yield
          end
        end

        # As `turn`, for a step.
        def step(pass, &) = pass.figures = turn(pass, &)

        def logs(pass)
          return TensorFlow::Model::Outputs[pass.figures.transform_values(&:value)] if pass.figures

          turn(pass) do
            figures = @compilation.metrics.transform_values { |metric| metric.result.value }
            TensorFlow::Model::Outputs[figures]
          end
        end

        # A lock cannot be dumped.
        def marshal_dump = [@model, @compilation]
        def marshal_load(parts) = initialize(*parts)

        private

        def read
          metrics = @compilation.metrics.values | State.of(@model).own_metrics
          variables = metrics.flat_map(&:variables)
          variables.map { |variable| [variable, variable.read_value] }
        end

        def write(saved) = saved.each { |variable, value| variable.assign(value) }

        def switch_to(pass)
          previous = @current
          return if previous.equal?(pass)

          previous&.saved = read
          @current = nil
          enter(pass)
          @current = pass
        end

        def enter(pass) = pass.saved ? write(pass.saved) : @model.reset_metrics

        # A `trap` handler can come at any point of another turn, so it leaves all as it found it.
        def interrupt(pass)
          found = read
          enter(pass)
          result = yield
          pass.saved = read
          result
        ensure
          write(found) if found
        end
      end
    end
  end
end
