# frozen_string_literal: true

require "test_helper"
require_relative "../support/big_table"

# Traced steps that update only the gathered rows of a table. The eager step is dense, and is the reference.
class KerasRowStepsTest < Minitest::Test
  include BigTable

  BATCHES = [[[3, 7], [3, ROWS - 1]], [[0, 3], [3, 3], [9, 7]], [[7, 1]]].freeze

  BY_ROWS = {
    sgd: -> { Optimizers::SGD.new(0.1) },
    schedule: -> { Optimizers::SGD.new(Optimizers::Schedules::ExponentialDecay.new(0.1, 1, 0.5)) },
    adagrad: -> { Optimizers::Adagrad.new(0.1) },
    clipnorm: -> { Optimizers::SGD.new(0.1, clipnorm: 0.5) },
    clipvalue: -> { Optimizers::Adagrad.new(0.1, clipvalue: 0.7) },
    global_clipnorm: -> { Optimizers::SGD.new(0.1, global_clipnorm: 0.5) },
    weight_decay: -> { Optimizers::SGD.new(0.1, weight_decay: 0.5) },
    subclass: -> { Class.new(Optimizers::SGD).new(0.1) },
    descent: -> { Descent.new(0.1) }
  }.freeze

  # Moves every row, whatever its gradient.
  class Drifting < Optimizers::SGD
    def update(variable, gradient, rate, _slots) = variable.assign_sub((gradient + 1) * rate)
  end

  DENSE = {
    momentum: -> { Optimizers::SGD.new(0.1, 0.9) },
    adam: -> { Optimizers::Adam.new(0.1) },
    ftrl: -> { Optimizers::Ftrl.new(0.1) },
    own_update: -> { Drifting.new(0.1) }
  }.freeze

  LOOKUPS = {
    twice: ->(table, ids) { Tf.gather(table, ids) * Tf.gather(table, Tf.cast(ids, :int64) / 2) },
    thrice: ->(table, ids) { Tf.gather(table, ids) * Tf.gather(table, 3) * Tf.gather(table, [7]) },
    no_ids: ->(table, ids) { Tf.gather(table, ids[0...0]) },
    embedding_lookup: ->(table, ids) { Tf::NN.embedding_lookup(table, ids, max_norm: 1.0) },
    take: ->(table, ids) { Keras::Ops.take(table, -ids, axis: 0) }
  }.freeze

  DENSE_LOOKUPS = {
    tied: ->(table, ids) { Tf.gather(table, ids) + table.mean },
    scaled: ->(table, ids) { Tf.gather(table * 2, ids) },
    columns: ->(table, ids) { Tf.gather(table, ids % 4, axis: 1) / 100 },
    in_a_loop: ->(table, ids) { Tf.map_fn(->(own) { Tf.gather(table, own) }, ids, fn_output_signature: :float) }
  }.freeze

  # Whether the trace that is being made has such an update.
  def scatters? = Tf.identity(0).builder.operations.any? { _1.type == :ResourceScatterNdSub }

  # Everything that the steps changed, and whether they went by rows.
  def train(optimizer, lookup, start: START, **tracing)
    table = Tf::Variable.new(start)
    scale = Tf::Variable.new(1.5, dtype: start.dtype)
    by_rows = false
    step = lambda do |ids|
      descend(optimizer, table, scale) { Tf.square(lookup.call(table, ids) * scale) / 4 }
      by_rows = scatters? if tracing.any?
    end
    step = Tf.function(**tracing, &step) if tracing.any?
    BATCHES.each { |ids| step.call(Tf.constant(ids)) }
    [[table, scale, *(optimizer.variables unless optimizer.is_a?(Descent))], by_rows]
  end

  def assert_as_eager(label, make, lookup = Tf.method(:gather), by_rows: true, start: START, within: 1e-5, **tracing)
    expected, = train(make.call, lookup, start:)
    actual, scattered = train(make.call, lookup, start:, reduce_retracing: true, **tracing)

    assert_equal by_rows, scattered, label
    expected.zip(actual) { |pair| assert_near(*pair, label, within:) }
  end

  def test_optimizers_that_leave_other_rows_alone
    BY_ROWS.each { |name, make| assert_as_eager(name, make) }
  end

  def test_other_optimizers_stay_dense
    DENSE.each { |name, make| assert_as_eager(name, make, by_rows: false) }
  end

  def test_ways_to_look_up
    BY_ROWS.values_at(:sgd, :adagrad).product([*LOOKUPS]) { |make, (name, own)| assert_as_eager(name, make, own) }
    DENSE_LOOKUPS.each { |name, lookup| assert_as_eager(name, BY_ROWS[:adagrad], lookup, by_rows: false) }
  end

  def test_tables_of_other_shapes_and_dtypes
    sgd = BY_ROWS[:sgd]

    assert_as_eager(:vector, sgd, start: Tf.reshape(START, [-1]))
    assert_as_eager(:cube, sgd, start: Tf.reshape(START, [-1, 2, 2]))
    assert_as_eager(:small, sgd, start: START[0.., 0..1], by_rows: false)
    {double: 1e-9, half: 0.01, bfloat16: 0.05}.each do |dtype, within|
      assert_as_eager(dtype, sgd, start: Tf.cast(START, dtype), within:)
    end
  end

  def test_ids_of_unknown_rank
    assert_as_eager(:unknown, BY_ROWS[:adagrad], input_signature: [Tf::TensorSpec.new(nil, :int32)])
  end

  def test_xla_goes_by_rows_where_it_need_not_sum_them
    assert_as_eager(:sgd, BY_ROWS[:sgd], LOOKUPS[:twice], jit_compile: true)
    assert_as_eager(:no_ids, BY_ROWS[:descent], LOOKUPS[:no_ids], jit_compile: true)
    assert_as_eager(:adagrad, BY_ROWS[:adagrad], by_rows: false, jit_compile: true)
  end

  def fitted(optimizer, run_eagerly, **options)
    embedding = Keras::Layers::Embedding.new(ROWS, 4, mask_zero: true, **options)
    model = Keras::Sequential.new([Keras::Input([2]), embedding, Keras::Layers::GlobalAveragePooling1D.new,
                                   Keras::Layers::Dense.new(1, kernel_initializer: :ones)])
    embedding.embeddings.assign(START)
    model.compile(optimizer:, loss: :mse, run_eagerly:)
    model.fit(BATCHES.flatten(1), [1, 0, 1, 0, 1, 1], batch_size: 4, epochs: 2, shuffle: false, verbose: 0)
    model.weights + model.optimizer.variables
  end

  def test_fit_gives_the_dense_weights
    [{}, {embeddings_regularizer: :l2}, {embeddings_constraint: :non_neg}].product(%i[sgd adagrad]) do |options, name|
      fitted(name, true, **options).zip(fitted(name, false, **options)) { |pair| assert_near(*pair, [name, options]) }
    end
  end
end
