# frozen_string_literal: true

require_relative "../sweep/runner"
require_relative "zip_file"

# A model with one file truncated or changed, as a target for Sweep::Runner.
Damage = Struct.new(:fixture, :file) do
  def self.all
    [new("churn", "saved_model.pb"), new("churn", "variables/variables.index"), new("frozen.pb"), new("pair.tflite")]
  end

  def name = File.join(*fixture, *file)
  def call_for(seed) = [self, :load_and_predict, [seed], {}]

  def load_and_predict(seed)
    FileUtils.rm_rf(fixture)
    FileUtils.cp_r(File.join(MODELS, fixture), fixture)
    File.binwrite(name, damaged(File.binread(name), Random.new(seed)))
    model = Tf.load_model(fixture)
    model.signatures.map do |key, signature|
      model.predict(signature.inputs.transform_values { |spec| sample(spec) }, signature: key)
    end
  ensure
    model&.close
  end

  def sample(spec) = Tf.ones((spec.shape || []).map { _1 || 2 }, dtype: spec.dtype)

  def damaged(bytes, random)
    return bytes[0, random.rand(bytes.size)] if random.rand < 0.25

    bytes.tap { random.rand(1..3).times { bytes.setbyte(random.rand(bytes.size), random.rand(256)) } }
  end
end

# The same for a .keras file. An entry is changed inside the archive, or its checksum would catch every change.
class KerasDamage < Damage
  def load_and_predict(seed)
    bytes = File.binread(fixture)
    entries = ZipFile.read(fixture, %w[config.json model.weights.h5])
    entries[file] = damaged(entries[file], Random.new(seed)) if file
    File.binwrite("m.keras", file ? ZipFile.pack(entries) : damaged(bytes, Random.new(seed)))
    Tf::Keras.load_model("m.keras")
  end
end

# The same for a legacy .h5 file.
class LegacyKerasDamage < Damage
  def load_and_predict(seed)
    File.binwrite("m.h5", damaged(File.binread(fixture), Random.new(seed)))
    Tf::Keras.load_model("m.h5")
  end
end
