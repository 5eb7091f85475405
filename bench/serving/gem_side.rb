# frozen_string_literal: true

# The gem's side of the serving table. Answers each "work:weights count" with seconds per call, or with a cosine.

require "json"
require "tensorflow"
require_relative "../harness"

FOLDER = ARGV.fetch(0)
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
OPTIMIZE = {"float" => true, "int8" => :int8}.freeze
Tf.configure(threads: Integer(ARGV.fetch(1)))

# Only the newest model has threads, so the last one is closed first.
def model(path, weights)
  return @model if @loaded == [path, weights]

  @model&.close
  @loaded = [path, weights]
  @model = Tf.load_model(path, optimize: OPTIMIZE.fetch(weights))
  @model.optimized? ? @model : abort(@model.inspect)
end

def tokens(ids) = {ids:, positions: ids.map { [*0..._1.size] }, mask: ids.map { [1] * _1.size }}
def mobilenet(weights) = model("#{ENV.fetch("MODELS")}/mobilenet", weights)
def minilm(weights) = model("#{FOLDER}/minilm.keras", weights)

def lowest_cosine(weights)
  JSON.load_file("#{FOLDER}/texts.json").map do |text|
    ours = minilm(weights).predict(tokens([text["ids"]])).values.first[0].mean(axis: 0)
    theirs = Tf.constant(text["embedding"])
    ((ours * theirs).sum / Tf.norm(ours) / Tf.norm(theirs)).to_f
  end.min
end

def random_tokens(batch, length)
  tokens(Array.new(batch) { Array.new(length) { rand(1000..9999) } }).transform_values { Tf.constant(_1) }
end

# One call predicts for each of the inputs.
def model_and_inputs(work, weights)
  case work
  when "mobilenet" then [mobilenet(weights), [Tf::Random.uniform([1, 224, 224, 3])]]
  when "lengths" then [minilm(weights), (8..32).map { |length| random_tokens(1, length) }]
  else [minilm(weights), [random_tokens(*work.split("x").map(&:to_i))]]
  end
end

def embedder(weights)
  @embedders ||= {}
  @embedders[weights] ||= Tf::Pretrained.load(MINILM, optimize: OPTIMIZE.fetch(weights)).tap do |model|
    abort(model.inspect) unless model.optimized?
  end
end

def time_embedding(size, weights, count)
  model = embedder(weights)
  texts = JSON.load_file("#{FOLDER}/passages.json").first(size)
  Harness.time(count) { model.embed(texts) }
end

Harness.serve do |key, count|
  work, weights = key.split(":")
  next lowest_cosine(weights) if work == "cosine"
  next time_embedding(Integer(work.delete_prefix("embed")), weights, count) if work.start_with?("embed")

  model, inputs = model_and_inputs(work, weights)
  Harness.time(count) { inputs.each { model.predict(_1) } }
end
