# frozen_string_literal: true

require_relative "row_steps"

module TensorFlow
  module Keras
    module Optimizers
      # All that Keras keeps about an optimizer.
      class OptimizerState < State
        # The variables for the number of steps and for the learning rate. A schedule has none.
        attr_accessor :iterations, :rate
        # For each variable that it trains, a Hash of that variable's slots by name.
        attr_accessor :slots

        def make_variables
          @iterations = Variable.new(0, dtype: :int64, name: "iteration", trainable: false)
          @slots = {}.compare_by_identity
          return if schedule

          @rate = Variable.new(self[:learning_rate], dtype: :float, name: "learning_rate",
                                                     trainable: false)
        end

        # An export takes only those of its variables that a signature captures.
        def exported_children = {}

        # nil if the rate is a number.
        def schedule = (self[:learning_rate] unless self[:learning_rate].is_a?(Numeric))

        def build(variables, slot_groups)
          @slot_groups = slot_groups
          return if variables.all? { |variable| @slots.key?(variable) } && !deferred_restore

          device = Dispatch::Scope.current.device
          Concurrency::Exclusive.run do
            Dispatch::Scope.with(builder: nil, tapes: [], device:) { add_slots(variables) }
          end
        end

        # In Keras's order, with the slots of these weights only. It builds those that are missing.
        def variables_for(weights)
          return [@iterations, @rate].compact if weights.empty?

          owner.build(weights)
          slots = @slot_groups.flat_map do |names|
            weights.flat_map { |weight| @slots[weight].values_at(*names) }
          end
          [@iterations, @rate, *slots].compact
        end

        # Counts one step, and yields each variable with its clipped gradient, the rate and its
        # slots, or else the rows of them that RowSteps picks. Then it enforces their constraints.
        def step(grads_and_vars)
          gradients, variables = grads_and_vars.transpose
          unless gradients
            Backend.invalid!("no variable has a gradient: the loss does not depend on them")
          end

          rate = owner.learning_rate
          gradients, targets = RowSteps.narrow(owner, gradients, variables).transpose
          gradients = clip(gradients)
          @iterations.assign_add(1)
          variables.zip(gradients, targets) do |variable, gradient, target|
            own_rate = Backend.cast_to(rate, variable.dtype)
            decay(variable, own_rate)
            yield target, gradient, own_rate, RowSteps.slots_for(target, @slots[variable])
          end
          variables.each { |variable| constrain(variable) if variable.weight_constraint }
        end

        # These keys are in users' checkpoints, so they never change.
        def children
          {"iterations" => @iterations, "learning_rate" => @rate, "slots" => @slots.values}
        end

        def saved_by_position = @slots.values.flat_map(&:values)
        def variables_pending? = @slots.empty?

        private

        def clip(gradients)
          norm = owner.clipnorm
          global_norm = owner.global_clipnorm
          value = owner.clipvalue
          return gradients.map { |gradient| Tf.clip_by_norm(gradient, norm) } if norm&.positive?
          return Tf.clip_by_global_norm(gradients, global_norm).first if global_norm&.positive?
          return gradients unless value&.positive?

          gradients.map { |gradient| Tf.clip_by_value(gradient, -value, value) }
        end

        def decay(variable, rate)
          share = owner.weight_decay
          variable.assign_sub(variable * (rate * share)) if share
        end

        def constrain(variable)
          variable.assign(variable.weight_constraint.call(variable.read_value))
        rescue InvalidArgumentError => e
          raise e.exception("the constraint of #{variable.name}: #{e.message}"), cause: nil
        end

        # The slots appear together, and go again if a deferred restore cannot fill them.
        def add_slots(variables)
          before = @slots
          grown = before.dup
          variables.each { |variable| grown[variable] ||= slots_for(variable) }
          @slots = grown
          variables_made
        rescue StandardError
          @slots = before
          raise
        end

        def slots_for(variable)
          @slot_groups.flatten.to_h do |name|
            zeros = Tf.zeros_like(variable)
            [name, Variable.new(zeros, name: "#{variable.name}/#{name}", trainable: false)]
          end
        end
      end
      private_constant :OptimizerState
    end
  end
end
