# frozen_string_literal: true

require_relative "../../autodiff/row_gradient"

module TensorFlow
  module Keras
    module Optimizers
      # Limits a step to the rows that were gathered, for the optimizers under which a row with a
      # zero gradient stays as it is, and so do its slots.
      module RowSteps
        class << self
          # For each variable, its gradient as a tensor and what to update with that: the variable,
          # or some of its rows.
          def narrow(optimizer, gradients, variables)
            pairs = gradients.zip(variables).map do |gradient, variable|
              [Backend.tensor(gradient, variable.dtype), variable]
            end
            return pairs unless Dispatch::Scope.current.builder

            plain = updates_as?(optimizer, SGD) && optimizer.momentum.zero?
            return pairs unless plain || updates_as?(optimizer, Adagrad)

            linear = plain && !clips?(optimizer)
            pairs.map { |pair| Autodiff::RowGradient.narrow(*pair, linear:) }
          end

          def rows?(target) = target.is_a?(Autodiff::VariableRows)

          # The same part of each slot as the target is of its variable.
          def slots_for(target, slots)
            rows?(target) ? slots.transform_values { |slot| target.in(slot) } : slots
          end

          private

          # Nothing is known of a subclass's own `update`.
          def updates_as?(optimizer, built_in)
            Kernel.instance_method(:method).bind_call(optimizer, :update).owner == built_in
          end

          def clips?(optimizer)
            optimizer.clipnorm || optimizer.clipvalue || optimizer.global_clipnorm
          end
        end
      end
      private_constant :RowSteps
    end
  end
end
