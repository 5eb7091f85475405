# frozen_string_literal: true

module TensorFlow
  module Keras
    # Makes the state of an object that has none. Version 1 of the gem kept that state in instance
    # variables of the object itself, and its Marshal data still has them there.
    #
    # These tables describe that version, so a new class needs no entry.
    module EarlierDump
      # The instance variables that are now attributes of the state.
      ATTRIBUTES = {
        Layer => %i[declared_input_shape build_specs last_losses],
        Model => %i[strategy shuffler trainer stop_training],
        Sequential => %i[input],
        Optimizers::Optimizer => %i[iterations rate slots]
      }.freeze
      # Those that are now in its table for checkpoints, under the same names.
      CHECKPOINTED = {
        Sequential => %i[layers],
        Layers::Dropout => %i[seed_generator],
        Layers::GRU => %i[seed_generator],
        Layers::LSTM => %i[seed_generator],
        Layers::Lambda => %i[function],
        Layers::MultiHeadAttention => %i[seed_generator],
        Metrics::AUC => %i[above],
        Metrics::Mean => %i[count],
        Metrics::Precision => %i[above],
        Metrics::Recall => %i[above],
        Metrics::Sum => %i[total]
      }.freeze
      # Those that are now among its extras.
      EXTRAS = {
        Layers::MultiHeadAttention => %i[projections],
        Layers::Normalization => %i[moments shape]
      }.freeze

      @lock = Concurrency::Lock.new

      class << self
        def recover(object) = @lock.synchronize { State.find(object) || make_state(object) }

        private

        def make_state(object)
          return move_into_state(writable(object)) if dumped?(object)

          # Any other subclass can do without its settings.
          if object in Layer | Optimizers::Optimizer
            raise FailedPreconditionError, "#{object.class}#initialize must call super()"
          end

          object.frozen? ? Tracking::State.new(object) : State.new.attach_to(object)
        end

        # A loss, a schedule and the like only read their state, so a frozen one can use a copy's.
        def writable(object) = object.frozen? && !object.is_a?(Module) ? object.dup : object

        # A subclass that does not call `super` may have an instance variable of this name too.
        def dumped?(object)
          settings = object.instance_variable_get(:@settings)
          declaration = Declaration.of(object.class)
          earlier = declaration.checks.keys - declaration.omitted_when_off
          settings.is_a?(Hash) && settings.size == earlier.size && (settings.keys - earlier).empty?
        end

        # An interrupt half way would lose what has been taken out of the object.
        def move_into_state(object)
          Thread.handle_interrupt(Object => :never) do
            state = Declaration.of(object.class).state_class.new(take(object, :settings))
            take_listed(ATTRIBUTES, object) { |name, value| state.public_send(:"#{name}=", value) }
            take_listed(CHECKPOINTED, object) { |key, value| state.checkpointed[key.name] = value }
            take_listed(EXTRAS, object) { |name, value| state.extras[name] = value }
            take(object, :restore_later)
            fill_layer(state, object) if object.is_a?(Layer)
            fill_model(state, object) if object.is_a?(Model)
            state.attach_to(object)
          end
        end

        def fill_layer(state, layer)
          input = layer.is_a?(Layers::InputLayer)
          state.output = take(layer, :output) unless input
          state.weights.update(take(layer, :own_weights))
          state.penalties.concat(take(layer, :penalties))
          state.construction = Building::Construction.new(:done) if input || state.build_specs
        end

        def fill_model(state, model)
          take(model, :building)
          if model.is_a?(Sequential)
            state.last_output = take(model, :end)
            state.input_declared = take(model, :declared)
          end
          state.trainer&.start_afresh
          renew_outputs(state.compilation.outputs) if state.compilation&.resolved?
        end

        def renew_outputs(outputs)
          outputs.map! do |earlier|
            spec = TensorSpec.new(earlier.classes && [nil, earlier.classes])
            check = Training::LabelCheck.new(earlier.name, earlier.loss, spec)
            Training::CompiledOutput.new(*earlier.to_h.except(:classes).values, check)
          end
        end

        def take_listed(table, object)
          names = table.select { |klass, _| object.is_a?(klass) }.values.flatten
          names.each do |name|
            yield name, take(object, name) if object.instance_variable_defined?(:"@#{name}")
          end
        end

        def take(object, name)
          variable = :"@#{name}"
          object.remove_instance_variable(variable) if object.instance_variable_defined?(variable)
        end
      end

      Tracking::State.recoveries[Configurable] = method(:recover)
    end
    private_constant :EarlierDump

    # The internal classes of version 1 that have moved, under the names that its Marshal data has.
    Trainer = Training::Trainer
    Compilation = Training::Compilation
    private_constant :Trainer
    private_constant :Compilation
  end
end
