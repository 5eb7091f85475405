# frozen_string_literal: true

# Optimized models beside ONNX Runtime and Python TensorFlow. Each side goes from its own tensors to its own tensors.
class ServingTable
  include Harness

  # A title, the gem's work, the peer's work, and the target.
  ROWS = [
    ["MobileNet V2; ONNX Runtime", "mobilenet:float", "mobilenet:float", 1],
    ["MobileNet V2; Python TensorFlow", "mobilenet:float", "mobilenet:tensorflow", 1.5],
    ["MiniLM, 1 x 16; ONNX Runtime", "1x16:float", "1x16:float", 1],
    ["MiniLM, each of 8 to 32 tokens; ONNX Runtime", "lengths:float", "lengths:float", 1],
    ["MiniLM, 8 x 64; ONNX Runtime", "8x64:float", "8x64:float", 1],
    ["int8 MiniLM, 1 x 16; float ONNX Runtime", "1x16:int8", "1x16:float", 1.5],
    ["int8 MiniLM, 1 x 16; int8 ONNX Runtime", "1x16:int8", "1x16:int8"],
    ["int8 MiniLM, 8 x 64; int8 ONNX Runtime", "8x64:int8", "8x64:int8"]
  ].freeze
  # From Strings to normalized embeddings, with the tokenizer's time.
  EMBED_ROWS = [
    ["embed one text; ONNX Runtime", "embed1:float", "embed1:float", 1],
    ["embed 256 texts; ONNX Runtime", "embed256:float", "embed256:float", 1],
    ["int8, embed one text; float ONNX Runtime", "embed1:int8", "embed1:float", 1.5]
  ].freeze
  REST_SECONDS = 0.1
  # One round of 256 texts can be a tenth off, which is more than the sides differ.
  ROUNDS_IF_SLOW = 21
  FIRST_PREDICTION = <<~RUBY
    require "tensorflow"
    image = Tf::Tensor.from_binary([0.5].pack("e") * (224 * 224 * 3), dtype: :float, shape: [1, 224, 224, 3])
    Tf.load_model(ARGV.first).predict(image)[:probabilities].value
  RUBY

  def initialize(python, folder)
    @python = python
    @folder = folder
  end

  def onnx
    output_of(@python, file("prepare.py"), @folder)
    table("Work", "Threads", "Gem", "Other", "Faster by", "Target")
    [1, 2].each { |threads| with_sides(threads) { |gem, peer| speed(ROWS, threads, gem, peer) } }
    with_sides(1) { |gem, peer| accuracy(gem, peer) }
  end

  def embed
    output_of(@python, file("prepare.py"), @folder, "minilm.onnx", "tokenizer.json", "passages.json")
    table("Work", "Threads", "Gem", "Other", "Faster by", "Target")
    with_sides(1) { |gem, peer| speed(EMBED_ROWS, 1, gem, peer) }
  end

  # The first side never loads TensorFlow, as in the serving-only install.
  def first_prediction
    table("Work", "Threads", "From .tflite", "SavedModel", "Faster by", "Target")
    saved = Rows.model_path("mobilenet")
    paths = [Tf::Lite.convert(saved, "#{@folder}/mobilenet.tflite"), saved]
    rounds = Array.new(21) { paths.map { |path| time(1) { output_of(*RUBY, "-e", FIRST_PREDICTION, path) } } }
    versus("a new process, to its first MobileNet answer", "default", typical(rounds), 5)
  end

  private

  def file(name) = File.join(__dir__, name)

  def with_sides(threads)
    Peer.open(*RUBY, file("gem_side.rb"), @folder, threads.to_s) do |gem|
      Peer.open(@python, file("peer.py"), @folder, threads.to_s) { |peer| yield gem, peer }
    end
  end

  def versus(title, threads, (ours, theirs), target)
    puts line(title, threads, duration(ours), duration(theirs), ratio(theirs / ours), target && "#{target}x")
  end

  def speed(rows, threads, gem, peer)
    rows.each do |title, ours, theirs, target|
      sides = [gem.side(ours), peer.side(theirs)].map { |side| resting(side, REST_SECONDS) }
      versus(title, threads, compare(*sides, rounds_if_slow: ROUNDS_IF_SLOW), target)
    end
  end

  def accuracy(gem, peer)
    table("Lowest cosine to float ONNX Runtime", "Gem", "ONNX Runtime")
    %w[float int8].each do |weights|
      puts line("MiniLM, #{weights}", *[gem, peer].map { format("%.4f", _1.side("cosine:#{weights}").call(0)) })
    end
  end
end
