# frozen_string_literal: true

require "test_helper"

# A layer is built once and whole, whatever happens meanwhile.
class KerasBuildingTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  X = [[1.0, 2.0], [3.0, 5.0]].freeze
  INTERRUPTED_CODE = %r{lib/tensorflow/(keras|module|tracking|formats|train|function\.)}
  Cut = Class.new(Exception) # rubocop:disable Lint/InheritException

  # Calls `midway` between its weights.
  class Halves < Keras::Layer
    attr_accessor :midway

    def initialize
      super
      @inner = []
    end

    def build(shape)
      @scale = add_weight(shape: [shape.last], name: "scale", regularizer: :l2)
      @inner << Layers::Dense.new(2)
      midway&.call
      @shift = add_weight(shape: [shape.last], name: "shift")
    end

    def call(inputs) = @inner.reduce((inputs * @scale) + @shift) { |x, layer| layer.call(x) }
  end

  class Subclassed < Keras::Model
    def build(shape)
      super
      @halves = Halves.new
      @head = Layers::Dense.new(1)
    end

    def call(inputs) = @head.call(@halves.call(inputs))
  end

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  # The predictions of one model from the block, and a lambda that makes another with its deferred restore.
  def saved(&make)
    model = make.call
    wanted = model.predict(X)
    Tf::Train::Checkpoint.new(model:).save("#{@folder}/c")
    [wanted, -> { make.call.tap { Tf::Train::Checkpoint.new(model: _1).restore(@folder) } }]
  end

  def assert_whole(layer)
    layer.midway = nil
    layer.call(X)

    assert_equal [[[2], [2], [2, 2], [2]], 1], [layer.weights.map(&:shape), layer.losses.size]
  end

  # A thread that is inside the layer's build, and the queue that lets it go on.
  def paused_in_build(layer)
    arrived, resume = Array.new(2) { Queue.new }
    layer.midway = -> { (arrived << true) && resume.pop }
    [Thread.new { layer.call(X) }, resume].tap { arrived.pop }
  end

  def test_an_error_in_build_leaves_nothing
    layer = Halves.new.tap { _1.midway = -> { raise "no" } }
    assert_raises(RuntimeError) { layer.call(X) }

    assert_equal [false, []], [layer.built?, layer.weights]
    assert_whole layer
  end

  def test_a_kill_in_build_leaves_nothing
    layer = Halves.new
    paused_in_build(layer).first.kill.join

    assert_whole layer
  end

  def test_other_threads_see_no_weights_and_wait
    layer = Halves.new
    first, resume = paused_in_build(layer)
    second = Thread.new { layer.call(X) }

    assert_equal [false, []], [layer.built?, layer.weights]
    resume.close

    assert_equal first.value, second.value
    assert_whole layer
  end

  def test_a_call_from_a_trap_during_build_is_refused
    assert_equal ["Tf::FailedPreconditionError", 1], in_child(<<~RUBY)
      layer = Class.new(Tf::Keras::Layer) do
        def build(_shape)
          add_weight(shape: [])
          Process.kill(:USR1, Process.pid)
          sleep 0.01 until $found
        end
        def call(inputs) = inputs
      end.new
      trap(:USR1) { $found = (layer.call([1]) rescue $!.class.name.sub("TensorFlow", "Tf")) }
      layer.call([1])
      [$found, layer.weights.size]
    RUBY
  end

  def test_a_direct_build_is_not_repeated_by_the_first_call
    layer = Layers::Dense.new(1).tap { _1.build([nil, 2]) }
    layer.set_weights([[[1], [1]], [0]])

    assert_equal [[[3], [8]], 2], [layer.call(X).value, layer.weights.size]
    assert_equal 6, Subclassed.new.build([nil, 2]).tap { _1.predict(X) }.weights.size
  end

  def test_a_deferred_restore_outlasts_a_refused_call
    wanted, restored = saved { Keras::Sequential.new([Layers::Dense.new(3), Layers::Dense.new(1)]) }
    model = restored.call

    assert_refused(/has shape/) { model.predict([[1, 2, 3]]) }
    assert_equal wanted, model.predict(X)
  end

  def test_first_predictions_from_threads_get_the_restored_weights
    wanted, restored = saved { Subclassed.new }
    5.times do
      model = restored.call

      assert_equal [wanted] * 4, Array.new(4) { Thread.new { model.predict(X) } }.map(&:value)
    end
  end

  # Raises at the nth entry into a method of a layer's, a restore's or a function's code.
  def cut_at(count, &)
    thread = Thread.current
    trace = TracePoint.new(:call) do |point|
      next unless Thread.current == thread && point.path.match?(INTERRUPTED_CODE)

      thread.raise(Cut) if (count -= 1).zero?
    end
    trace.enable(&)
    false
  rescue Cut
    true
  end

  def test_a_first_prediction_may_be_cut_anywhere
    [-> { Subclassed.new }, -> { Keras::Sequential.new([Halves.new, Layers::Dense.new(1)]) }].each do |make|
      wanted, restored = saved(&make)
      1.step(by: Integer(ENV.fetch("CUT_EVERY", 37))) do |count|
        model = restored.call
        cut = cut_at(count) { model.predict(X) }

        assert_equal [wanted, 6], [model.predict(X), model.weights.size], "cut at #{count}"
        break unless cut
      end
    end
  end

  def test_an_optimizer_keeps_its_restore_until_its_slots_fit
    variable = Tf::Variable.new([1.0])
    optimizer, fresh = Array.new(2) { Keras::Optimizers::Adam.new }
    optimizer.apply([[2.0]], [variable])
    Tf::Train::Checkpoint.new(optimizer:).save("#{@folder}/c")
    Tf::Train::Checkpoint.new(optimizer: fresh).restore(@folder)

    assert_refused(/has shape/) { fresh.build([Tf::Variable.new([1.0, 2.0])]) }
    Array.new(4) { Thread.new { fresh.build([variable]).variables.map(&:value) } }.each do |thread|
      assert_equal optimizer.variables.map(&:value), thread.value
    end
  end
end
