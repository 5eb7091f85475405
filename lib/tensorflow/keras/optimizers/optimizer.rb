# frozen_string_literal: true

require_relative "optimizer_state"
require_relative "schedules"
require_relative "slots"

module TensorFlow
  module Keras
    module Optimizers
      # What all optimizers share.
      #
      # A slot is a variable that an optimizer keeps for each weight, such as its momentum. An
      # optimizer defines `slot_groups`, the Arrays of its slots' names, and
      # `update(variable, gradient, rate, slots)`, which takes one step for one weight.
      #
      # This class has no learning rate. For an optimizer of your own, subclass a built-in one, such
      # as SGD, and define those two methods.
      class Optimizer < Module
        include Configurable
        extend Constructible

        Declaration.write(self) do
          unlisted
          state_class OptimizerState
          keyword_settings name: :any, weight_decay: :optional_amount, clipnorm: :optional_amount,
                           clipvalue: :optional_amount, global_clipnorm: :optional_amount
          fixed use_ema: false, loss_scale_factor: nil, gradient_accumulation_steps: nil
          ignored :ema_momentum, :ema_overwrite_frequency
        end

        # Every optimizer takes these options, but only one of the three that clip.
        def initialize(name: nil, weight_decay: nil, clipnorm: nil, clipvalue: nil,
                       global_clipnorm: nil, **settings)
          limits = {clipnorm:, clipvalue:, global_clipnorm:}
          state = State.configure(self, {name:, weight_decay:, **limits, **settings})
          super(name:)
          if limits.compact.size > 1
            Backend.invalid!("clipnorm, clipvalue and global_clipnorm exclude each other")
          end

          state.make_variables
        end

        # Each step first shrinks a weight by this share, times the learning rate. nil for none.
        def weight_decay = State.of(self)[:weight_decay]

        # The largest norm that each gradient may have, or nil.
        def clipnorm = State.of(self)[:clipnorm]

        # The largest size that each value of a gradient may have, or nil.
        def clipvalue = State.of(self)[:clipvalue]

        # The largest norm that all gradients together may have, or nil.
        def global_clipnorm = State.of(self)[:global_clipnorm]

        # How many steps it has taken, as a variable.
        def iterations = State.of(self).iterations

        # The present rate, as a tensor.
        def learning_rate
          state = State.of(self)
          return state.rate.read_value unless state.schedule

          Backend.floats(state.schedule.call(state.iterations.read_value))
        end

        # Sets the rate, unless it follows a schedule.
        def learning_rate=(rate)
          state = State.of(self)
          if state.schedule
            raise FailedPreconditionError,
                  "this optimizer follows a schedule, so its rate cannot be set"
          end

          state.rate.assign(rate)
        end

        # Makes the slots for these variables. The first step does so too.
        def build(variables)
          State.of(self).build(variables, slot_groups)
          self
        end

        # Takes one step with `[gradient, variable]` pairs, passing over a nil gradient.
        def apply_gradients(grads_and_vars)
          build(grads_and_vars.map(&:last))
          State.of(self).step(grads_and_vars.select(&:first)) do |variable, gradient, rate, slots|
            update(variable, gradient, rate, slots)
          end
          nil
        end

        # As `apply_gradients`, from two Arrays.
        def apply(gradients, variables)
          unless gradients.size == variables.size
            Backend.invalid!("got #{gradients.size} gradients for #{variables.size} variables")
          end
          apply_gradients(gradients.zip(variables))
        end

        # Its step count, its rate and its slots, in Keras's order.
        def variables
          state = State.of(self)
          state.variables_for(state.slots.keys)
        end

        # Its settings as plain values, with the present rate.
        def get_config
          state = State.of(self)
          rate = state.schedule ? Catalog.dump(state.schedule) : state.rate.to_f
          super.merge("name" => name, "learning_rate" => rate)
        end
      end
    end
  end
end
