# frozen_string_literal: true

require_relative "schedules"

module TensorFlow
  module Keras
    module Optimizers
      # A subclass names its `slot_groups` and defines `update(variable, gradient, rate, slots)`.
      class Optimizer < Module
        include Configurable
        include Dispatch::Support

        keyword_settings name: nil, weight_decay: nil, clipnorm: nil, clipvalue: nil, global_clipnorm: nil
        fixed use_ema: false, loss_scale_factor: nil, gradient_accumulation_steps: nil
        ignored :ema_momentum, :ema_overwrite_frequency

        # How many steps it has taken, as a variable.
        attr_reader :iterations

        def initialize(*arguments, **options)
          configure(arguments, options)
          super(name: @settings[:name])
          limits = [clipnorm, clipvalue, global_clipnorm].compact
          invalid!("clipnorm, clipvalue and global_clipnorm exclude each other") if limits.size > 1
          @iterations = Variable.new(0, dtype: :int64, name: "iteration", trainable: false)
          unless schedule
            @rate = Variable.new(@settings[:learning_rate], dtype: :float, name: "learning_rate", trainable: false)
          end
          @slots = {}.compare_by_identity
        end

        # The present rate, as a tensor.
        def learning_rate = schedule ? cast_to(schedule.call(@iterations.read_value), :float) : @rate.read_value

        def learning_rate=(rate)
          raise FailedPreconditionError, "this optimizer follows a schedule, so its rate cannot be set" if schedule

          @rate.assign(rate)
        end

        # Makes the state for these variables. The first step does so too.
        def build(variables)
          return self if variables.all? { |variable| @slots.key?(variable) } && !restore_later

          names = slot_groups.flatten
          device = Dispatch::Scope.current.device
          Concurrency::Exclusive.run { Dispatch::Scope.with(builder: nil, tapes: [], device:) { add_slots(variables, names) } }
          self
        end

        # Takes [gradient, variable] pairs; a nil gradient is passed over.
        def apply_gradients(grads_and_vars)
          build(grads_and_vars.map(&:last))
          gradients, variables = grads_and_vars.select(&:first).transpose
          invalid!("no variable has a gradient: the loss does not depend on them") unless gradients
          rate = learning_rate
          gradients = gradients.zip(variables).map { |gradient, variable| tensor(gradient, variable.dtype) }
          step(variables, clip(gradients), rate)
          nil
        end

        # The same, from two Arrays.
        def apply(gradients, variables) = apply_gradients(gradients.zip(variables))

        # In Keras's order.
        def variables = state_for(@slots.keys)

        def get_config = super.merge("name" => name, "learning_rate" => schedule ? Catalog.dump(schedule) : @rate.to_f)

        # @api private
        def state_for(weights)
          build(weights) if weights.any?
          slots = slot_groups.flat_map { |names| weights.flat_map { |weight| @slots[weight].values_at(*names) } }
          [@iterations, @rate, *slots].compact
        end

        private

        def tracked = {iterations: @iterations, learning_rate: @rate, slots: @slots.values}
        def saved_by_position = @slots.values.flat_map(&:values)
        def variables_pending? = @slots.empty?
        def schedule = @settings[:learning_rate].then { |rate| rate unless rate.is_a?(Numeric) }
        def average(slot, value, decay) = replace(slot, (slot * decay) + (value * (1 - decay)))
        def replace(variable, value) = Tf.assign_variable_op(variable, value).then { value }

        # The slots appear together, and go again if a deferred restore cannot fill them.
        def add_slots(variables, names)
          before = @slots
          grown = before.dup
          variables.each { |variable| grown[variable] ||= names.to_h { |name| [name, slot_for(variable, name)] } }
          @slots = grown
          variables_made
        rescue StandardError
          @slots = before
          raise
        end

        def slot_for(variable, name)
          Variable.new(Tf.zeros_like(variable), name: "#{variable.name}/#{name}", trainable: false)
        end

        def setting(name, value)
          case name
          when :learning_rate
            value.is_a?(Numeric) ? number(name, value) : Schedules.get(value) || refuse(name, value, "a number")
          when :momentum, :rho, :beta_1, :beta_2 then number(name, value, 0..1)
          when :weight_decay, :clipnorm, :clipvalue, :global_clipnorm, :epsilon then value && number(name, value, 0..)
          else value
          end
        end

        def step(variables, gradients, rate)
          @iterations.assign_add(1)
          variables.zip(gradients) do |variable, gradient|
            own_rate = cast_to(rate, variable.dtype)
            variable.assign_sub(variable * (own_rate * weight_decay)) if weight_decay
            update(variable, gradient, own_rate, @slots[variable])
          end
        end

        def clip(gradients)
          return gradients.map { |gradient| Tf.clip_by_norm(gradient, clipnorm) } if clipnorm&.positive?
          return Tf.clip_by_global_norm(gradients, global_clipnorm).first if global_clipnorm&.positive?
          return gradients unless clipvalue&.positive?

          gradients.map { |gradient| Tf.clip_by_value(gradient, -clipvalue, clipvalue) }
        end
      end
    end
  end
end
