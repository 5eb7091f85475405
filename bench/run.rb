# frozen_string_literal: true

# The gem beside Python TensorFlow of the same version and settings. `rake bench` runs this with PYTHON and MODELS set.
# ONLY picks rows by key, and the tables after the first by name.

require "tensorflow"
require_relative "harness"
require_relative "rows"
require_relative "serving/table"
require_relative "tables"

ENV.update("TF_ENABLE_ONEDNN_OPTS" => "0", "TF_CPP_MIN_LOG_LEVEL" => "3")
$stdout.sync = true
python = ENV.fetch("PYTHON")
only = Regexp.new(ENV.fetch("ONLY", ""))

version = Harness.output_of(python, "-c", "import tensorflow; print(tensorflow.__version__)").strip
abort "Python has TensorFlow #{version}, and the gem #{Tf.library_version}" if version != Tf.library_version
puts "TensorFlow #{version}, Ruby #{RUBY_VERSION}, #{Harness.output_of(python, "--version")}"

Harness.output_of(python, File.join(__dir__, "make_models.py"))
tables = Tables.new(python)
tables.beside_python(Rows.all.values.select { |row| only.match?(row.key) })
names = %w[start floor torch_steps csv_library csv_growth limits scaling growth]
names.grep(only).each { |name| tables.public_send(name) }
serving = ServingTable.new(python, ENV.fetch("MODELS"))
%w[onnx embed first_prediction].grep(only).each { |name| serving.public_send(name) }
