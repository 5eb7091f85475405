# frozen_string_literal: true

module TensorFlow
  module Serving
    # A prediction under a tape or in a trace, by an engine whose ops neither of them sees.
    module OpaqueRun
      extend Dispatch::Support

      class << self
        # The block predicts. `obstacle` says in words why the model is opaque.
        def call(inputs, obstacle, &)
          refuse_symbolic(obstacle) if inputs.any?(SymbolicTensor)
          outputs = Dispatch::Scope.eagerly(&)
          tapes = Dispatch::Scope.current.tapes
          watched = inputs.select { |input| tapes.any? { |tape| tape.tracks?(input) } }
          watched.empty? ? outputs : without_gradient(outputs, watched, obstacle)
        end

        private

        def refuse_symbolic(obstacle)
          raise UnimplementedError,
                "this model cannot predict inside Tf.function, Dataset#map or a Graph, since " \
                "#{obstacle}; call predict outside, on tensors that have values"
        end

        # A tape that saw no link between the inputs and the outputs would give nil, or only part of
        # a gradient.
        def without_gradient(outputs, watched, obstacle)
          rule = lambda do |*|
            raise UnimplementedError, "no gradient flows through this model, since #{obstacle}; " \
                                      "use Tf.stop_gradient to treat its outputs as constants"
          end
          call = bind_op(:IdentityN, Dispatch::Structure.flatten(outputs.values) + watched)
          linked = Dispatch::Scope.current.perform(call, Operation.hints(rule:)).outputs
          outputs.merge(outputs.keys.zip(Dispatch::Structure.pack(outputs.values, linked)).to_h)
        end
      end
    end
  end
end
