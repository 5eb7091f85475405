# frozen_string_literal: true

require "test_helper"
require "csv"
require_relative "../support/checked_calls"

class KerasCallbacksTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Callbacks = Keras::Callbacks
  X = [[1.0], [2.0]].freeze
  Y = [0, 1].freeze

  def setup
    @folder = Dir.mktmpdir
    @path = "#{@folder}/log.csv"
  end

  def teardown = FileUtils.remove_entry(@folder)

  def test_a_plateau_lowers_the_rate_to_min_lr_and_never_raises_it
    rates = [1.0, 0.125].map do |rate|
      plateau = Callbacks::ReduceLROnPlateau.new(monitor: "loss", patience: 1, min_lr: 0.5)
      plateau.model = Keras::Sequential.new.compile(optimizer: Keras::Optimizers::SGD.new(rate))
      plateau.on_train_begin({})
      2.times { |epoch| plateau.on_epoch_end(epoch, {"loss" => 1.0}) }
      plateau.model.optimizer.learning_rate.value
    end

    assert_equal [0.5, 0.125], rates
  end

  def test_the_log_has_a_row_for_each_epoch
    name = 'größe, "x"'
    logger = checked(Callbacks::CSVLogger, :new, Pathname(@path))
    history = fit([logger], [Keras::Metrics::TruePositives.new([0, 1], name:)], validation_data: [X, Y],
                                                                                validation_freq: 2)
    rows = CSV.read(@path, headers: true, encoding: "UTF-8")

    assert_equal ["epoch", name, "loss", "val_#{name}", "val_loss"], rows.headers
    assert_equal [%w[0 1], history[:loss]], [rows["epoch"], rows["loss"].map { Float(_1) }]
    assert_equal ["NA", history[:val_loss].first.to_s], rows["val_loss"]
    assert_equal(history[name], rows[name].map { JSON.parse(_1) })
    read logger, :filename, :separator, :append
  end

  def test_a_second_fit_replaces_the_rows_unless_it_appends
    [[false, 3], [true, 7]].each do |append, lines|
      logger = Callbacks::CSVLogger.new(@path, ";", append)
      2.times { fit([logger]) }
      rows = CSV.read(@path, col_sep: ";")

      assert_equal [%w[epoch loss val_loss], lines], [rows.first, rows.size]
    end
  end

  def test_appended_rows_follow_the_columns_of_the_file
    File.write(@path, "loss,auc,epoch\r\n")
    logger = Callbacks::CSVLogger.new(@path, append: true)

    assert_output(nil, /\A.*has no column for mae.*\n\z/) { fit([logger], [:mae]) }
    assert_equal([%w[auc epoch], %w[NA 0], %w[NA 1]], CSV.read(@path).map { _1.drop(1) })
  end

  def test_a_bad_path_or_separator
    assert_refused(/separator must be one character/) { Callbacks::CSVLogger.new(@path, separator: "") }
    assert_refused(/CSVLogger.*absent/, Tf::NotFoundError) { fit([Callbacks::CSVLogger.new("#{@folder}/absent/a")]) }
  end

  def test_without_the_csv_gem_it_says_what_to_do
    File.write("#{@folder}/csv.rb", "raise LoadError")
    message = in_child(<<~RUBY)
      $LOAD_PATH.unshift(#{@folder.inspect})
      Tf::Keras::Callbacks::CSVLogger.new("log.csv") rescue $!.message
    RUBY

    assert_match(/add gem "csv"/, message)
  end

  def test_a_loss_that_is_not_finite_ends_training
    steps = []
    counter = Callbacks::LambdaCallback.new(on_train_batch_end: ->(batch, _) { steps << batch })
    stop = checked(Callbacks::TerminateOnNaN, :new)

    assert_silent { assert_equal [0, 1], fit([stop]).epoch }
    assert_equal [0, 1], diverge([]).epoch
    assert_output(nil, /loss is NaN at batch 0/) { assert_equal [0], diverge([stop, counter]).epoch }
    assert_equal [0], steps
  end

  def test_it_can_raise_before_the_epoch_ends
    callbacks = [Callbacks::TerminateOnNaN.new(raise_error: true), Callbacks::CSVLogger.new(@path)]

    assert_refused(/loss is NaN/, Tf::AbortedError) { diverge(callbacks) }
    assert_empty File.read(@path)
  end

  private

  def fit(callbacks, metrics = nil, loss: :mse, **options)
    model = Keras::Sequential.new([Keras::Layers::Dense.new(1, :sigmoid)]).compile(loss:, metrics:)
    model.fit(X, Y, callbacks:, epochs: 2, verbose: 0, **options)
  end

  def diverge(callbacks) = fit(callbacks, loss: ->(_, guess) { Tf.sqrt(guess - 2) }, batch_size: 1)
end
