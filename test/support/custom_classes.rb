# frozen_string_literal: true

# The classes of test/oracle/record_custom_objects.py, in Ruby.
module CustomClasses
  Keras = Tf::Keras
  Layers = Keras::Layers
  X = [[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]].freeze
  Y = [[1.0, 0.0], [0.0, 2.0]].freeze
  CUBE = ->(x) { x * x * x }
  WORST_ERROR = ->(y_true, y_pred) { Tf.abs(y_true - y_pred).max(axis: -1) }

  class Quartic < Keras::Regularizers::Regularizer
    def initialize(factor) = @factor = factor # rubocop:disable Lint/MissingSuper
    def call(x) = (Tf.square(Tf.square(x)).sum * @factor)
  end

  class Between < Keras::Constraints::Constraint
    def initialize(low, high = 1.0)
      super()
      @limits = [low, high]
    end

    def call(w) = Tf.clip_by_value(w, *@limits)
  end

  class Filled < Keras::Initializers::Initializer
    def initialize(value:)
      super()
      @value = value
    end

    def values(shape) = Tf.fill(shape, @value)
    def get_config = {value: @value}
  end

  class Harmonic < Keras::Optimizers::Schedules::LearningRateSchedule
    def initialize(first)
      super()
      @first = first
    end

    def rate(step) = @first / (step + 1)
  end

  class Pinball < Keras::Losses::Loss
    def initialize(quantile = 0.5, **options)
      super(**options)
      @quantile = quantile
    end

    def per_sample(y_true, y_pred)
      error = y_true - y_pred
      Tf.maximum(error * @quantile, error * (@quantile - 1)).mean(axis: -1)
    end
  end

  class CountAbove < Keras::Metrics::Metric
    def initialize(limit)
      super()
      @limit = limit
      @count = add_variable
    end

    def update_state(_y_true, y_pred, **) = @count.assign_add(Tf.cast(y_pred > @limit, :float).sum)
    def result = @count.read_value
  end

  class Affine < Keras::Layer
    def initialize(units, shifted: true, **options)
      super(**options)
      @units = units
      @shifted = shifted
    end

    def build(shape)
      @shift = add_weight(shape: [@units], initializer: :random_normal, trainable: false)
      @kernel = add_weight(shape: [shape.last, @units])
    end

    def call(x) = @shifted ? Tf.matmul(x, @kernel) + @shift : Tf.matmul(x, @kernel)
  end

  class Mixer < Keras::Layer
    def initialize(depth: 1, **options)
      super(**options)
      @_query_dense = Layers::Dense.new(3)
      @stack = Array.new(depth) { Layers::Dense.new(3, activation: :tanh) } << Affine.new(3)
      @named = {z: Layers::Dense.new(3), a: Layers::Dense.new(3)}
      @pairs = Array.new(2) { [Layers::Dense.new(3), Layers::LayerNormalization.new] }
    end

    def build(_shape) = @last = Layers::Dense.new(3)

    def call(inputs)
      steps = [@_query_dense, *@stack, *@named.values, *@pairs.flatten, @last]
      steps.reduce(inputs) { |x, layer| x + (layer.call(x) / 4) }
    end
  end

  class Tower < Keras::Model
    def initialize(width)
      super()
      @top = Layers::Dense.new(2)
      @mixer = Mixer.new
      @body = Keras::Sequential.new([Layers::Dense.new(width), Layers::BatchNormalization.new])
      @gate = Layers::Dense.new(width)
      @middle = Layers::Dense.new(width)
      @tracker = Keras::Metrics::Mean.new(name: "tracker")
    end

    def call(inputs)
      x = @body.call(@mixer.call(inputs))
      @top.call(@middle.call(x) * Tf.sigmoid(@gate.call(x)))
    end
  end

  class Pair < Keras::Model
    attr_reader :encoder, :decoder

    def initialize(encoder, decoder, **options)
      super(**options)
      @encoder = encoder
      @decoder = decoder
    end

    def call(x) = @decoder.call(@encoder.call(x))
  end

  class Stack < Keras::Sequential
  end

  class Wired < Keras::Functional
    def initialize(width, **options)
      start = Keras::Input([3])
      super(start, Layers::Dense.new(2).call(Layers::Dense.new(width).call(start)), **options)
    end
  end

  class LeakyCell < Keras::Layer
    attr_reader :state_size

    def initialize(units, **options)
      super(**options)
      @state_size = units
      @dense = Layers::Dense.new(units)
    end

    def call(x, states) = ((states.first / 2) + @dense.call(x)).then { |state| [state, [state]] }
  end

  [Quartic, Between, Filled, Harmonic, Pinball, CountAbove, Affine, Mixer, Tower, Pair, Stack, Wired,
   LeakyCell].each { |klass| Keras.register_keras_serializable(klass, package: "Tests") }
  Keras.register_keras_serializable(CUBE, package: "Tests", name: "cube")
  Keras.register_keras_serializable(WORST_ERROR, package: "Tests", name: "worst_error")

  def self.functional(*steps)
    start = Keras::Input([3])
    Keras::Model.new(start, steps.reduce(start) { |x, step| step.call(x) })
  end

  def self.models
    head = Layers::Dense.new(2, activation: CUBE, kernel_regularizer: Quartic.new(0.5),
                                kernel_constraint: Between.new(-0.5, 0.5), bias_initializer: Filled.new(value: 0.25))
    decoder = Keras::Sequential.new([Keras::Input([3]), Layers::Dense.new(3), Affine.new(2)])
    {"functional" => functional(Affine.new(3, shifted: false), Mixer.new(depth: 2), head),
     "tower" => Tower.new(3), "pair" => Pair.new(functional(Affine.new(3)), decoder), "wired" => Wired.new(3),
     "stack" => Stack.new([Keras::Input([3]), Layers::RepeatVector.new(2), Layers::RNN.new(LeakyCell.new(2))])}
  end

  # Each has taken one step.
  def self.trained_models
    models.each_value do |model|
      model.compile(optimizer: Keras::Optimizers::SGD.new(Harmonic.new(0.02), momentum: 0.5), loss: Pinball.new(0.8),
                    metrics: [CountAbove.new(0.1), WORST_ERROR], run_eagerly: true)
      model.train_on_batch(X, Y)
    end
  end
end
