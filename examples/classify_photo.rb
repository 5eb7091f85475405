# frozen_string_literal: true

# The five likeliest labels for a photo, from a MobileNet V2 SavedModel that takes pixels / 128 - 1.

require "tensorflow"

abort "Usage: ruby #{$PROGRAM_NAME} MODEL LABELS.txt PHOTO" unless ARGV.size == 3
model = Tf.load_model(ARGV[0])
labels = File.readlines(ARGV[1], chomp: true, encoding: "BOM|UTF-8")
photo = Tf::IO.decode_image(Tf::IO.read_file(ARGV[2]), channels: 3, expand_animations: false)
probabilities = model.predict((Tf::Image.resize(photo[nil], [224, 224]) / 128) - 1).values.first[0]
count = probabilities.shape[0]
abort "The model has #{count} classes, and #{ARGV[1]} #{labels.size} lines" if labels.size < count

scores, classes = Tf::Math.top_k(probabilities, k: 5)
scores.to_a.zip(classes.to_a) do |score, index|
  puts format("%<percent>5.1f%%  %<label>s", percent: score * 100, label: labels[index])
end
