# frozen_string_literal: true

require "digest"
require "test_helper"

# The public models for photos, beside transformers. `rake test:pretrained` sets PYTHON.
# PHOTOS lists more photos to compare, as PATH lists folders.
class PretrainedPhotosAgainstPythonTest < Minitest::Test
  NAMES = %w[microsoft/resnet-50 google/vit-base-patch16-224].freeze
  TOLERANCE = 1e-4

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_they_agree_with_transformers
    references.each do |name, reference|
      folder, photos = reference.values_at("folder", "photos")
      model = Tf::Pretrained.load(folder)
      assert_same_pixels model, photos
      assert_close name, "logits", photos, model.keras.predict(model.preprocess(photos.keys), verbose: 0).value
      assert_close name, "features", photos, model.embed(photos.keys).value
      assert_close name, "probabilities", photos, probabilities(model, photos)

      optimized = Tf::Pretrained.load(folder, optimize: true)
      assert_predicate optimized, :optimized?
      assert_close "#{name}, optimized", "probabilities", photos, probabilities(optimized, photos)
    end
  end

  private

  def references
    photos = ENV.fetch("PHOTOS", "").split(File::PATH_SEPARATOR)
    command = [ENV.fetch("PYTHON"), "-B", "#{ROOT}/test/oracle/pretrained_photos.py", @folder, *photos, "--", *NAMES]
    output, errors, status = run_command(*command, deadline: 1800)
    assert_predicate status, :success?, errors.lines.last(25).join
    JSON.parse(output.lines.last)
  end

  def assert_same_pixels(model, photos)
    photos.each do |path, reference|
      assert_equal reference["pixels"], Digest::SHA256.hexdigest(model.preprocess(path).value.flatten.pack("C*")), path
    end
  end

  # Labels repeat in ImageNet, so they are compared in the order of their scores.
  def probabilities(model, photos)
    model.classify(photos.keys).zip(photos.values).map do |classes, reference|
      assert_equal model.labels[reference["logits"].each_with_index.max.last], classes.first[:label]
      classes.map { _1[:score] }
    end
  end

  def assert_close(name, what, photos, rows)
    expected = photos.values.flat_map { _1[what] }
    worst = expected.zip(rows.flatten).map { |one, other| (one - other).abs }.max
    puts format("%<name>s: %<what>s within %<worst>.1e", name:, what:, worst:)
    assert_operator worst, :<, TOLERANCE, "#{name}: #{what}"
  end
end
