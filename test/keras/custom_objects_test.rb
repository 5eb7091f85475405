# frozen_string_literal: true

require "test_helper"
require_relative "../support/custom_files"

# A program's own classes and functions in .keras files.
class KerasCustomObjectsTest < Minitest::Test
  include CustomFiles

  class Sideline < Keras::Model
    attr_reader :main

    def initialize
      super
      @main = Tf::Keras::Layers::Embedding.new(4, 2)
      @aside = Tf::Keras::Sequential.new([Tf::Keras::Layers::Dense.new(2)])
    end

    def call(x, training: false)
      out = @main.call(x[:ids])
      training ? @aside.call(out) : {out:, ids: x[:ids]}
    end
  end

  def test_pythons_files_predict_evaluate_and_train_as_there
    JSON.load_file("#{FIXTURES}/answers.json").each do |name, answers|
      model = nil
      assert_silent { model = Keras.load_model("#{FIXTURES}/#{name}.keras") }
      logs = model.evaluate(X, Y, verbose: 0, return_dict: true)

      assert_close answers["before"], model.predict(X)
      assert_close answers["logs"].except("tracker").values, logs.sort.map(&:last)
      model.train_on_batch(X, Y)

      assert_close answers["after"], model.predict(X)
    end
  end

  def test_the_gems_files_have_pythons_paths_and_go_on_training
    CustomClasses.trained_models.each do |name, model|
      copy = reloaded(model)

      assert_instance_of model.class, copy
      assert_equal weight_paths("#{FIXTURES}/#{name}.keras"), weight_paths("#{@folder}/m.keras")
      assert_close model.train_on_batch(X, Y), copy.train_on_batch(X, Y)
      assert_close model.call(X).value, copy.call(X)
    end
  end

  def weight_paths(path)
    File.binwrite("#{@folder}/w.h5", ZipFile.read(path, ["model.weights.h5"]).values.first)
    file = Tf.const_get(:Native)::Hdf5.new("#{@folder}/w.h5")
    file.paths.grep_v(/metrics|tracker/).sort
  ensure
    file&.close
  end

  def test_an_error_in_its_own_code_is_not_blamed_on_the_file
    broken = Class.new(Affine) { def call(x) = x.misspelt }

    assert_raises(NoMethodError) { reloaded(functional(Affine.new(2)), custom_objects: {Affine: broken}) }
  end

  def test_an_unregistered_class_is_named
    assert_refused(/neither built in nor registered.*register_keras_serializable/, Tf::UnimplementedError) do
      saved(functional(Class.new(Affine).new(2)))
    end
    {"Tests>Affine" => "CustomClasses::Affine", "Tests>cube" => "Other>exit", "Tests>Pinball" => "Kernel",
     "Tests>Quartic" => "Other>L2"}.each do |known, other|
      path = with_config("#{FIXTURES}/functional.keras") { _1.gsub(known, other) }

      assert_refused(/"#{other}" is neither.*custom_objects/, Tf::UnimplementedError) { Keras.load_model(path) }
    end
  end

  def test_only_keras_classes_and_lambdas_can_be_named
    [File, Layers::Dense, Affine.new(1), nil].each do |object|
      assert_refused(/neither a lambda nor/) { Keras.register_keras_serializable(object) }
      assert_refused(/neither a lambda nor/) { Keras.load_model("m.keras", custom_objects: {a: object}) }
    end
    assert_refused(/needs name:/) { Keras.register_keras_serializable(-> {}) }
    assert_refused(/class of layer/) { reloaded(functional(Affine.new(1)), custom_objects: {Affine: Pinball}) }
  end

  def test_custom_objects_serve_one_load_and_may_have_other_names
    path = with_config("#{FIXTURES}/functional.keras") { _1.gsub("Tests>Mixer", "Blender") }
    elsewhere = nil
    klass = Class.new(Mixer) do
      define_method(:build) do |shape|
        elsewhere ||= Thread.new { Keras.load_model(path) rescue $! }.value # rubocop:disable Style
        super(shape)
      end
    end
    model = checked(Keras::Models, :load_model, path, custom_objects: {"Blender" => klass})

    assert_equal Keras.load_model("#{FIXTURES}/functional.keras").predict(X), model.predict(X)
    assert_kind_of Tf::UnimplementedError, elsewhere
    assert_raises(Tf::UnimplementedError) { Keras.load_model(path) }
  end

  def test_custom_objects_reach_a_legacy_file
    path = "#{FIXTURES}/legacy.h5"
    model = Keras.load_model(path, custom_objects: {Unregistered: Affine, halve: ->(x) { x / 2 }})

    assert_close JSON.load_file("#{FIXTURES}/legacy.json"), model.predict(X)
    assert_refused(/Unregistered.*register_keras_serializable/, Tf::UnimplementedError) { Keras.load_model(path) }
  end

  def test_a_reloaded_class_replaces_the_earlier_one
    holder = Object.const_set(:Reloading, Module.new)
    earlier, later = Array.new(2) do
      holder.send(:remove_const, :Same) if holder.const_defined?(:Same)
      Keras.register_keras_serializable(holder.const_set(:Same, Class.new(Affine)))
    end

    assert_instance_of later, reloaded(functional(earlier.new(2))).layers.last
  ensure
    Object.send(:remove_const, :Reloading)
  end

  def test_weights_that_do_not_match_raise
    path = saved(Tower.new(3).build([nil, 3]))
    fewer = Class.new(Tower) { def call(x) = @top.call(@gate.call(@body.call(@mixer.call(x)))).tap { @middle = nil } }
    more = Class.new(Tower) { def call(x) = (@extra ||= Layers::Dense.new(1)).call(super) }

    assert_refused(%r{no weight for.*layers/dense_2}) { Keras.load_model(path, custom_objects: {Tower: fewer}) }
    assert_refused(/nothing at extra/) { Keras.load_model(path, custom_objects: {Tower: more}) }
  end

  def test_layers_that_only_training_reaches_and_frozen_ones
    model = register(Sideline).new.tap { _1.main.trainable = false }
    model.call({ids: [1, 2]}, training: true)
    copy = reloaded(model)

    assert_equal [model.get_weights, 2], [copy.get_weights, copy.trainable_weights.size]
    assert_equal model.main.call([3]), Tf.load_model("#{@folder}/m.keras").predict(ids: [3])[:out]
  end

  def test_a_model_that_only_its_own_step_has_run
    klass = Class.new(Pair) { def train_step(x) = {loss: @decoder.call(@encoder.call(x)).sum} }
    model = register(klass).new(Affine.new(2), Layers::Dense.new(1)).compile
    model.fit(X, verbose: 0)

    assert_equal model.get_weights, reloaded(model).get_weights
  end

  def test_a_layer_that_python_froze_is_frozen_throughout
    path = with_config("#{FIXTURES}/tower.keras") { _1.sub('"trainable": true', '"trainable": false') }

    assert_empty Keras.load_model(path, compile: false).trainable_weights
  end

  def test_a_model_without_a_call
    klass = Class.new(Keras::Model) do
      def initialize(parts)
        super()
        @parts = parts
      end
    end
    register klass
    model = klass.new([functional(Affine.new(2)), Layers::Dense.new(2).tap { _1.call(X) }])

    assert_equal model.get_weights, reloaded(model).get_weights
  end

  def test_a_subclass_takes_the_weights_of_a_sequential
    first, second = Array.new(2) { Layers::Dense.new(3) }
    stack = Keras::Sequential.new([Keras::Input([3]), first, second])
    model = Pair.new(Layers::Dense.new(3), Layers::Dense.new(3)).build([nil, 3])

    assert_equal stack.predict(X), model.load_weights(stack.save_weights("#{@folder}/m.weights.h5")).predict(X)
  end
end
