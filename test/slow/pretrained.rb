# frozen_string_literal: true

require "test_helper"
require "open3"

# Public text models against their publishers' libraries. `rake test:pretrained` sets PYTHON.
class PretrainedTextsAgainstPythonTest < Minitest::Test
  TOLERANCE = 1e-4
  PUBLIC_MODELS = {
    "sentence-transformers/all-MiniLM-L6-v2" => "embed",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english" => "classify",
    "cross-encoder/ms-marco-MiniLM-L6-v2" => "rank",
    "FacebookAI/roberta-base" => "embed",
    "FacebookAI/xlm-roberta-base" => "embed"
  }.freeze
  # The name of a model, its new labels, and its task.
  SAVED_MODELS = [
    ["sentence-transformers/all-MiniLM-L6-v2", nil, "embed"],
    ["cross-encoder/ms-marco-MiniLM-L6-v2", %w[relevant], "rank"],
    ["FacebookAI/roberta-base", %w[low middle high], "classify"]
  ].freeze

  def test_public_models_agree = compare(PUBLIC_MODELS)

  def test_python_reads_what_is_saved_here
    Dir.mktmpdir do |folder|
      tasks = SAVED_MODELS.to_h do |name, labels, task|
        [Tf::Pretrained.load(name, labels:).save("#{folder}/#{File.basename(name)}"), task]
      end
      compare(tasks)
    end
  end

  private

  def compare(tasks)
    expected = python(*tasks.flat_map(&:reverse))
    differences = tasks.to_h do |name, task|
      pairs = send(task, Tf::Pretrained.load(name), expected["answers"].fetch(name), expected)
      [name, pairs.map { |ours, theirs| (ours - theirs).abs }.max]
    end
    differences.each { |name, difference| puts format("%<name>s: %<difference>.1e", name:, difference:) }

    assert_empty(differences.reject { |_, difference| difference <= TOLERANCE })
  end

  # Each of these three gives pairs of our number and Python's.
  def embed(model, answer, inputs) = answer.flatten.zip(model.embed(inputs["texts"]).value.flatten).map(&:reverse)

  def classify(model, answer, inputs)
    model.classify(inputs["texts"]).zip(answer).flat_map do |ours, theirs|
      assert_equal theirs.map { _1["label"] }, ours.map { _1[:label] }
      ours.zip(theirs).map { |one, other| [one[:score], other["score"]] }
    end
  end

  def rank(model, answer, inputs)
    model.rank(inputs["query"], inputs["texts"]).map { |found| [found[:score], answer[found[:index]]] }
  end

  def python(*arguments)
    script = "#{ROOT}/test/oracle/pretrained_texts.py"
    output, errors, status = Open3.capture3(ENV.fetch("PYTHON"), script, *arguments)

    assert_predicate status, :success?, errors
    JSON.parse(output.lines.last)
  end
end
