# frozen_string_literal: true

module TensorFlow
  module Keras
    # Lets passes over data share a model's metrics, step by step, and each get its own figures. The other pass may be
    # on another thread, in a callback or in a `trap` handler.
    class Scoreboard
      # One pass. `saved` has the values of the metrics' variables while another pass is using those.
      Pass = Struct.new(:saved)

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

      def logs(pass)
        turn(pass) do
          TensorFlow::Model::Outputs[@compilation.metrics.map { |name, metric| [name, metric.result.value] }]
        end
      end

      # A lock cannot be dumped.
      def marshal_dump = [@model, @compilation]
      def marshal_load(parts) = initialize(*parts)

      private

      def read = @compilation.metrics.values.flat_map(&:variables).map { |variable| [variable, variable.read_value] }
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
        yield.tap { pass.saved = read }
      ensure
        write(found) if found
      end
    end
    private_constant :Scoreboard
  end
end
