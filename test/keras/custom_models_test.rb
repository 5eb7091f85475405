# frozen_string_literal: true

require "test_helper"
require_relative "../support/custom_files"

# Subclasses of Sequential and Functional that have a constructor of their own.
class KerasCustomModelsTest < Minitest::Test
  include CustomFiles

  def stack = [Keras::Input([3]), Layers::Dense.new(2)]
  def ends = Keras::Input([3]).then { |input| [input, Layers::Dense.new(2).call(input)] }

  def assert_made_again(model)
    clone = Keras.clone_model(model).tap { _1.set_weights(model.get_weights) }
    [reloaded(model), clone].each do |copy|
      assert_equal [model.class, model.name, model.layers.size], [copy.class, copy.name, copy.layers.size]
      assert_equal model.predict(X), copy.predict(X)
    end
  end

  def test_a_constructor_that_adds_a_layer_adds_it_once
    after = Class.new(Keras::Sequential) { def initialize(*, **) = super.then { add(Layers::Rescaling.new(2)) } }
    before = Class.new(Keras::Sequential) { def initialize(layers) = super(layers << Layers::Rescaling.new(2)) }

    [after, before].each { |klass| assert_made_again register(klass).new(stack) }
  end

  def test_any_number_of_arguments
    klass = Class.new(Keras::Sequential) do
      def initialize(first, *widths, last, **options)
        super([Keras::Input([3]), *[first, *widths, last].map { Layers::Dense.new(_1) }], **options)
      end
    end
    register klass

    [[4, 1], [4, 3, 2, 1]].each { |widths| assert_made_again klass.new(*widths) }
  end

  def test_a_list_that_is_handed_on_may_grow
    named = register(Class.new(Keras::Sequential) { def initialize(steps) = super(steps.dup) }, name: "named")
    open = register(Class.new(Keras::Sequential) { def initialize(...) = super.itself })

    assert_made_again named.new(stack) << Layers::Dense.new(1)
    assert_made_again stack.reduce(open.new, :<<)
  end

  def test_inputs_and_outputs_that_are_handed_on
    named = Class.new(Keras::Functional) do
      def initialize(input, output, scale: 1, **options)
        super(input, output, **options)
        @scale = scale
      end

      def call(x) = super * @scale
    end
    open = register(Class.new(Keras::Functional) { def initialize(...) = super.itself }, name: "open")

    assert_made_again register(named).new(*ends, scale: 3)
    assert_made_again open.new(*ends)
    assert_made_again open.new(**%i[inputs outputs].zip(ends).to_h)
  end

  def test_an_output_that_is_not_handed_on_raises
    klass = register(Class.new(Keras::Functional) { def initialize(input, output) = super(input, output * 2) })

    assert_refused(/a layer's output as output/, Tf::UnimplementedError) { saved(klass.new(*ends)) }
  end

  def test_a_file_of_layers_that_the_constructor_would_add_to_raises
    klass = Class.new(Keras::Sequential) { def initialize(layers) = super([*layers, Layers::ReLU.new]) }

    assert_refused(/does not hand its layers on/) do
      Keras.load_model("#{FIXTURES}/stack.keras", custom_objects: {Stack: klass})
    end
  end

  def test_a_class_that_python_did_not_register_is_not_taken_from_another_package
    path = with_config("#{FIXTURES}/stack.keras") { _1.gsub("Tests>Stack", "Stack") }

    assert_refused(/"Stack" is neither/, Tf::UnimplementedError) { Keras.load_model(path) }
    klass = register(Class.new(Keras::Sequential), name: "Pile")

    assert_instance_of klass, Keras.load_model(with_config(path) { _1.gsub('"Stack"', '"Pile"') })
  end

  def test_a_model_from_python_that_takes_strings_says_how_it_is_built
    klass = Class.new(Tower) { def call(x) = super(Tf::Strings.to_number(x)) }
    built = Class.new(klass) { def build_from_config(_config) = call([%w[1 2 3]]) }
    load = ->(tower) { Keras.load_model("#{FIXTURES}/tower.keras", custom_objects: {Tower: tower}) }

    assert_refused(/got float32.*build_from_config/) { load.call(klass) }
    assert_close load.call(Tower).call(X).value, load.call(built).call(X.map { |row| row.map(&:to_s) })
  end
end
