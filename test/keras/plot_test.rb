# frozen_string_literal: true

require "test_helper"

class KerasPlotTest < Minitest::Test
  ODD_NAME = "<b>&\e[2J\n\u202E損失\xFF"

  def test_curves_lie_where_their_values_are
    lines = printed(history({loss: 4.0, val_loss: 4.0}, {loss: 0.0, val_loss: 2.0}), width: 30).lines(chomp: true)

    assert_equal ["* loss: 0", "o val_loss: 2"], lines.first(2)
    assert_match(/\A4 \|#/, lines[2])
    assert_match(/\A2 \|.{26}o\z/, lines[8])
    assert_match(/\A0 \| +\*+\z/, lines[14])
    assert_match(/\A +1 +2\z/, lines[16])
  end

  def test_any_history_fits_its_width
    long = Array.new(10_000) { {loss: 1.0 / (_1 + 1)} }
    odd = [[{loss: 1}], [{loss: Float::NAN}], [{loss: Float::MAX}, {loss: -Float::MAX}], [{"x" * 200 => [1, 2]}], long]
    odd.product([24, 80]).each do |logs, width|
      assert_equal width, printed(history(*logs), width:).lines(chomp: true).map(&:size).max
      refute_match(/"[^"]*(NaN|Inf)[^"<]*" /, svg(history(*logs)))
    end
  end

  def test_gaps_and_rare_validation
    run = history({loss: 3.0}, {loss: Float::NAN, val_loss: 1.0}, {loss: 1.0, note: "text"})

    assert_includes printed(run), "* loss: 1 (1 not finite)"
    assert_equal %w[84.0 612.0 348.0], svg(run).scan(/cx="([\d.]+)"/).flatten
  end

  def test_names_stay_text
    run = history({ODD_NAME.b => 1.0})

    assert_includes svg(run), "&lt;b&gt;&amp;\\e[2J\\n\\u202E損失\\xFF: 1"
    refute_match(/[\e\u202E]/, printed(run))
    assert_predicate printed(run, encoding: "US-ASCII"), :ascii_only?
  end

  def test_bad_arguments
    run = history({loss: 1.0})

    assert_refused(/\.svg/) { run.plot("loss.png") }
    assert_refused(/among \["loss"\]/) { run.plot(metrics: :accuracy) }
    assert_refused(/width/) { run.plot(width: 3) }
    assert_raises(Tf::FailedPreconditionError) { history.plot }
  end

  private

  def history(*logs)
    Tf::Keras::Callbacks::History.new.tap { |run| logs.each_with_index { |log, epoch| run.on_epoch_end(epoch, log) } }
  end

  def printed(run, encoding: "UTF-8", **options)
    capture_io { $stdout.set_encoding(encoding) && run.plot(**options) }.first
  end

  def svg(run) = Dir.mktmpdir { File.read(run.plot("#{_1}/a.svg"), encoding: "UTF-8") }
end
