# frozen_string_literal: true

require_relative "engine"
require_relative "lite_engine"
require_relative "stand_in"

module TensorFlow
  module Serving
    # A model whose signatures run on LiteRT where they could be converted.
    # The original stays loaded for the others, and for what a StandIn hands back.
    class OptimizedEngine < Engine
      # `outcomes` has a StandIn for each signature, or in words why there is none.
      def initialize(original, outcomes, on_gpu:)
        super()
        @original = original
        @signatures = original.signatures
        @stand_ins = outcomes.select { |_, outcome| outcome.is_a?(StandIn) }.compare_by_identity
        @obstacles = outcomes.select { |_, outcome| outcome.is_a?(String) }.compare_by_identity
        @on_gpu = on_gpu
        refuse_gpu(@signatures.first) if on_gpu && @stand_ins.empty?
      end

      def run(signature, given)
        stand_in = @stand_ins[signature]
        return @on_gpu ? stand_in.run_alone(given) : stand_in.run(given) if stand_in

        @on_gpu ? refuse_gpu(signature) : @original.run(signature, given)
      end

      # Tapes and traces see the original's ops, as they would without `optimize:`.
      def run_in_scope(signature, given)
        scope = Dispatch::Scope.current
        observed = scope.builder || scope.tapes.any?
        @on_gpu || !observed ? super : @original.run_in_scope(signature, given)
      end

      def close
        @stand_ins.each_value(&:close)
        @original.close
      end

      def optimized?(signature) = @stand_ins.key?(signature)

      def remark(signature)
        return "runs on LiteRT" if optimized?(signature)

        "stays on TensorFlow: #{@obstacles[signature]}"
      end

      def restored = unfrozen.restored
      def callable = unfrozen.callable
      def functions = @stand_ins.empty? ? @original.functions : super
      def needs_reload? = @original.needs_reload?

      private

      def tracing_obstacle = ("it runs on LiteRT" if @on_gpu)

      # The Lite models would not follow a change of the variables.
      def unfrozen
        return @original if @stand_ins.empty?

        raise UnimplementedError, "an optimized model only predicts; load it without optimize: " \
                                  "to reach its variables and functions"
      end

      def refuse_gpu(signature)
        raise UnimplementedError, "#{signature&.name || "the model"} cannot run on the GPU: " \
                                  "#{@obstacles.fetch(signature, "it has no signatures")}"
      end
    end
  end
end
