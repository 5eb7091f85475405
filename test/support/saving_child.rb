# frozen_string_literal: true

# Runs a script in a child, in an empty folder, with a model to save. Each save has one value in all its weights, so
# that a mix shows.
module SavingChild
  SETUP = <<~RUBY
    require "timeout"
    layers = Array.new(4) { Tf::Keras::Layers::Dense.new(1, use_bias: false) }
    model = Tf::Keras::Sequential.new([Tf::Keras::Input([1]), *layers])
    checkpoint = Tf::Train::Checkpoint.new(model:)
    manager = Tf::Train::CheckpointManager.new(checkpoint, "runs", max_to_keep: 1)
    set = ->(value) { model.tap { _1.set_weights([[[value]]] * 4) } }
    values = -> { model.weights.map { _1.value[0][0] }.uniq }
    served = ->(path) { Tf.load_model(path).predict([[1]]).values.first.value[0][0] }
    # Runs the action before each call of the method.
    def before(owner, name, &action)
      owner.prepend(Module.new { define_method(name) { |*given, **named| action.call; super(*given, **named) } })
    end
  RUBY

  def child(script) = Dir.mktmpdir { |folder| in_child(SETUP + script, chdir: folder) }
end
