# frozen_string_literal: true

require "test_helper"

# A subclass may use any name that the reference does not list.
class KerasOwnNamesTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  X = [[1.0, 2.0], [3.0, 5.0]].freeze
  Y = [1.0, 0.0].freeze
  RUBYS_OWN = %i[initialize initialize_copy].freeze
  STATE = :@__tensorflow_state__

  def built_in_layers = Layers.constants.map { Layers.const_get(_1) }.uniq
  def classes = [Tf::Module, Tf::Train::Checkpoint, Keras::Model, Keras::Sequential, Keras::Functional]

  def test_the_gem_gives_them_no_hidden_methods
    (classes + built_in_layers).each do |klass|
      own = klass.ancestors - Object.ancestors
      hidden = own.flat_map { _1.private_instance_methods(false) + _1.protected_instance_methods(false) }

      assert_empty hidden - RUBYS_OWN, klass
    end
  end

  def test_an_instance_variable_is_the_state_or_has_a_public_reader
    input = Keras::Input([4, 2])
    steps = [Layers::Normalization.new, Layers::Conv1D.new(2, 1), Layers::BatchNormalization.new,
             Layers::GRU.new(2, dropout: 0.5), Layers::Dropout.new(0.5), Layers::Lambda.new { _1 }]
    inner = Keras::Sequential.new(steps)
    model = Keras::Model.new(input, inner.call(Layers::MultiHeadAttention.new(1, 2).call(input, input)))
    model.compile(optimizer: :adam, loss: :mse, metrics: [:auc]).fit(Tf.ones([2, 4, 2]), X, verbose: 0)
    layers = model.submodules.grep(Keras::Layer)

    [Tf::Train::Checkpoint.new, model, *layers, model.optimizer, *model.metrics].each do |one|
      names = (one.instance_variables - [STATE]).map { _1.name.delete_prefix("@") }

      assert_empty names.reject { one.respond_to?(_1) }, one.class
    end
  end

  def test_a_model_with_methods_of_its_own
    klass = Class.new(Keras::Model) do
      %i[tracked trainer input_specs output_names serving_function all_layers accept_input method send].each do |name|
        define_method(name) { raise "#{name} was called" }
      end

      def build(_shape) = @dense = Layers::Dense.new(1)
      def call(inputs) = @dense.call(inputs)
    end
    model = klass.new.compile(optimizer: :sgd, loss: :mse)
    model.fit(X, Y, verbose: 0)
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(model:).save("#{folder}/c")

      assert_equal model.dup.predict(X), Tf.load_model(model.export("#{folder}/m")).predict(X)[:output_0]
    end
  end

  def test_a_built_in_layers_settings_are_not_instance_variables
    klass = Class.new(Layers::Dense) do
      def initialize
        super(1, :relu, kernel_initializer: :ones)
        @units = "metres"
        @activation = Layers::Rescaling.new(10)
      end

      def call(inputs) = @activation.call(super)
    end

    assert_equal [[30], [80]], klass.new.call(X).value
  end

  def test_a_checkpoint_holds_both_where_a_name_is_a_released_key
    klass = Class.new(Keras::Sequential) do
      def extra = @layers ||= Tf::Variable.new(0.0) # rubocop:disable Naming/MemoizedInstanceVariableName
    end
    saved, restored = Array.new(2) { klass.new([Keras::Input([2]), Layers::Dense.new(1)]).tap(&:extra) }
    saved.extra.assign(7)
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(model: restored).restore(Tf::Train::Checkpoint.new(model: saved).save("#{folder}/c"))
    end

    assert_equal [7, saved.predict(X)], [restored.extra.value, restored.predict(X)]
  end
end
