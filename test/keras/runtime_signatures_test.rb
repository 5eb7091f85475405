# frozen_string_literal: true

require "test_helper"
require_relative "../fixtures/stored/built_ins"
require_relative "../support/checked_calls"

# In real calls of Keras, the arguments and the result fit one of the overloads in sig/.
class KerasRuntimeSignaturesTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers
  Callbacks = Keras::Callbacks
  X = BuiltIns::SCORES
  Y = [[0, 1], [1, 0]].freeze

  def test_the_check_refuses_wrong_arguments_and_results
    layer = Layers::Dense.new(1)

    refute DeclaredTypes.fit?(Layers::Dense, :new, ["1"], layer)
    refute DeclaredTypes.fit?(layer, :units, [], 1.5)
    refute DeclaredTypes.fit?(layer, :call, [X], Keras::Input([1]))
  end

  def test_layers
    each_built_in(Layers) do |layer|
      inputs = BuiltIns.inputs_for(layer)
      wired = Tf.const_get(:Dispatch)::Structure.map(inputs) { Keras::Input(_1.shape.drop(1)) }
      checked layer, :call, *inputs, training: true
      checked layer, :call, *wired
      read layer, *%i[output built? losses trainable? weights trainable_weights non_trainable_weights variables]
      read layer, *%i[trainable_variables count_params to_proc inspect]
      table layer, [:set_weights, checked(layer, :get_weights)], [:trainable=, false]
      read layer, *%i[kernel bias recurrent_kernel embeddings gamma beta moving_mean].select { layer.respond_to?(_1) }
    end
  end

  def test_particular_layers
    checked Layers, :get, :flatten
    checked checked(Layers::Dense, :new, units: 2, activation: ->(x) { x }, input_shape: [2]), :build, [nil, 2]
    checked checked(Layers::Lambda, :new, &:itself), :call, X
    checked Layers::Normalization.new, :adapt, X
    checked Layers::LSTM.new(1, return_state: true), :call, [X], initial_state: [[[0]], [[0]]]
    checked Layers::MultiHeadAttention.new(1, 2), :call, [X], [X], return_attention_scores: true
    checked Keras::Layer.new, :add_weight, shape: [2], initializer: :ones, name: :w, regularizer: :l2
    read checked(Layers::InputLayer, :new, shape: [nil, 2], dtype: :int32), :output, :get_config
  end

  def test_losses_and_metrics
    each_built_in(Keras::Losses) { |loss| checked loss, :call, labels_for(loss), X, sample_weight: [1, 2] }
    each_built_in(Keras::Metrics) do |metric|
      batch = metric.method(:update_state).arity == -2 ? [X] : [labels_for(metric), X]
      table metric, [:call, *batch], [:update_state, *batch], :result, :reset_state, :reset_states, :add_variable
    end
    [:mse, ->(y, _) { y }].each { |name| [Keras::Losses, Keras::Metrics].each { checked _1, :get, name } }
    checked checked(Keras::Metrics::MeanMetricWrapper, :new, ->(y, _) { y }), :fn
  end

  def test_optimizers_and_schedules
    variable = Tf::Variable.new(1.0)
    each_built_in(Keras::Optimizers) do |optimizer|
      table optimizer, [:build, [variable]], [:apply, [1.0], [variable]], [:apply_gradients, [[1.0, variable]]]
      table optimizer, [:learning_rate=, 0.5], :iterations, :variables
    end
    each_built_in(Keras::Optimizers::Schedules) do |schedule|
      checked schedule, :call, 3
      read checked(Keras::Optimizers::SGD, :new, schedule), :learning_rate, :get_config
      checked Keras::Optimizers::Schedules, :get, schedule
    end
    checked Keras::Optimizers, :get, :adam
  end

  def test_initializers_regularizers_and_activations
    each_built_in(Keras::Initializers) { checked _1, :call, [2, 2], dtype: :double }
    each_built_in(Keras::Regularizers) { checked _1, :call, X }
    table Keras::Initializers, %i[get ones], [:get, nil]
    table Keras::Regularizers, %i[get l2], [:get, nil]
    checked Keras::Activations, :threshold, Tf.constant(X), 0.5, 0
    (Keras::Activations.singleton_methods - %i[get known threshold]).each do |name|
      table Keras::Activations, [name, Tf.constant(X)], [:get, name]
    end
    checked Keras::Utils, :to_categorical, [1], num_classes: 3
  end

  def test_wiring
    input = checked(Keras, :Input, [2], name: "x")
    read input, :shape, :dtype, :name, :inspect
    table input, [:+, input], [:-, 1], [:*, 2.0]
    output = Layers::Dense.new(2, name: "last").call(input)
    models = [checked(Keras::Model, :new, input, output),
              checked(Keras::Model, :new, inputs: {input:}, outputs: [output]),
              checked(Keras::Functional, :new, input, output), checked(Keras::Sequential, :new, [input])]
    checked models.last, :add, Layers::Dense.new(2, name: "last")
    models.each do |model|
      table model, :input, :output, :inputs, :outputs, :layers, :built?, [:call, X], [:call, input], %i[get_layer last]
      checked model.class, :from_config, checked(model, :get_config)
      checked model, :summary, StringIO.new
    end
    checked Keras::Sequential.new([Layers::Dense.new(1)]), :build, [nil, 2]
  end

  def test_training
    metrics = [:mae, Keras::Metrics::Recall.new([0, 1])]
    model = checked(new_model, :compile, optimizer: :sgd, loss: :mse, metrics:)
    callbacks = [checked(Callbacks::LambdaCallback, :new, on_epoch_end: ->(*) {}),
                 checked(Callbacks::LearningRateScheduler, :new) { 0.1 }]
    history = checked(model, :fit, X, Y, callbacks:, validation_data: [X, Y], verbose: 0)
    table history, :history, :epoch, :model, :inspect, %i[[] loss], [:[], "absent"]
    [false, true].each do |return_dict|
      checked(model, :evaluate, x: X, y: Y, verbose: 0, return_dict:)
      checked(model, :train_on_batch, X, Y, return_dict:)
    end
    table model, [:predict, X], [:predict_on_batch, X], :optimizer, :metrics, :reset_metrics, :stop_training
    checked model, :predict, Tf::Data::Dataset.from_tensors(X), steps: 1
  end

  def test_callbacks_and_files
    model = new_model.compile(loss: :mse)
    Dir.mktmpdir do |folder|
      callbacks = [checked(Callbacks::EarlyStopping, :new, :loss, mode: :min), Callbacks::ReduceLROnPlateau.new("loss"),
                   checked(Callbacks::ModelCheckpoint, :new, "#{folder}/best.keras", monitor: "loss", verbose: 1)]
      model.fit(X, Y, callbacks: [*callbacks, checked(Callbacks::TensorBoard, :new, log_dir: folder)], verbose: 0)
      callbacks.each { read _1, :best, *settings_of(_1) }
      read callbacks.first, :stopped_epoch, :best_epoch
      table model, [:save, "#{folder}/m.keras"], [:save_weights, Pathname("#{folder}/m.weights.h5")],
            [:load_weights, "#{folder}/m.weights.h5"], [:export, "#{folder}/served"]
      [Keras, Keras::Models].each { checked _1, :load_model, "#{folder}/m.keras", compile: false }
    end
  end

  private

  def new_model = Keras::Sequential.new([Layers::Dense.new(2)])
  def labels_for(measure) = measure.class.name.include?("Sparse") ? [1, 0] : Y
  def settings_of(object) = Keras.const_get(:Declaration).of(object.class).checks.keys

  # Checks each class's constructor, settings and config, and then yields the object.
  def each_built_in(home)
    BuiltIns::KINDS.fetch(home).each do |name|
      object = checked(home.const_get(name), :new, *BuiltIns::ARGUMENTS[name])
      read object, *settings_of(object)
      checked object.class, :from_config, checked(object, :get_config)
      yield object
    end
  end
end
