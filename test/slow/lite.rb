# frozen_string_literal: true

require "test_helper"
require_relative "../support/lite_recording"

# Generated Lite models give the same bytes as in Python's interpreter on this machine. `rake test:lite` sets PYTHON.
class LiteDifferentialTest < Minitest::Test
  MODEL_COUNT = Integer(ENV.fetch("LITE_MODELS", 136))
  CALL_COUNT = Integer(ENV.fetch("LITE_CALLS", 120))

  def test_generated_models
    Dir.mktmpdir do |folder|
      record(folder)
      recordings = LiteRecording.in(folder)

      assert_equal MODEL_COUNT, recordings.size
      assert_empty(recordings.flat_map { |recording| differences(recording) })
      report(recordings.map(&:calls))
    end
  end

  def test_the_numbers_in_schema_rs
    plain = ->(name) { name.downcase.delete("_") }
    listed = JSON.parse(run_command(ENV.fetch("PYTHON"), "#{ROOT}/test/oracle/lite_schema.py").first)
    tables = File.read("#{ROOT}/ext/tensorflow/core/src/lite/schema.rs").scan(/^pub mod (\w+) \{(.*?)^\}/m)
    ours = tables.flat_map do |table, body|
      body.scan(/const (\w+): \w+ = (\d+)/).map { |field, number| [plain.call("#{table}.#{field}"), number.to_i] }
    end

    refute_empty ours
    assert_empty ours - listed.transform_keys(&plain).to_a
  end

  private

  def record(folder)
    arguments = [folder, MODEL_COUNT, CALL_COUNT, ENV.fetch("LITE_SEED", 2)].map(&:to_s)
    script = "#{ROOT}/test/oracle/record_lite.py"
    _, errors, status = run_command(ENV.fetch("PYTHON"), "-B", script, *arguments, deadline: 3600)

    assert_predicate status, :success?, errors.lines.last(20).join
  end

  def differences(recording)
    exactly = ->(tensors) { tensors&.map { |tensor| [tensor.dtype, tensor.shape, tensor.to_binary] } }
    recording.enum_for(:each_result).filter_map { |label, want, got| label if exactly.call(want) != exactly.call(got) }
  end

  def report(calls_of_models)
    shapes = calls_of_models.map { |calls| calls.map { |call| call["inputs"].map { _1["shape"] } } }
    changes = shapes.map { |own| own.each_cons(2).count { |before, after| before != after } }
    refused = calls_of_models.flatten.count { |call| call["fresh"].nil? }
    puts "#{MODEL_COUNT} models agree on #{CALL_COUNT} calls each, with at least #{changes.min} changes of shape; " \
         "both sides refused #{refused} calls"
  end
end
