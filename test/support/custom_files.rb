# frozen_string_literal: true

require_relative "checked_calls"
require_relative "custom_classes"
require_relative "zip_file"

# For tests that save and load a program's own classes.
module CustomFiles
  include CheckedCalls
  include CustomClasses

  FIXTURES = "#{ROOT}/test/fixtures/keras/custom".freeze

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)
  def saved(model) = model.save("#{@folder}/m.keras")
  def reloaded(model, **options) = Keras.load_model(saved(model), **options)
  def functional(...) = CustomClasses.functional(...)
  def register(klass, name: self.name) = checked(Keras, :register_keras_serializable, klass, name:)

  def with_config(path)
    entries = ZipFile.read(path, %w[config.json model.weights.h5])
    entries["config.json"] = yield entries["config.json"]
    "#{@folder}/changed.keras".tap { File.binwrite(_1, ZipFile.pack(entries)) }
  end
end
