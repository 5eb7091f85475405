# frozen_string_literal: true

require "digest"
require "test_helper"
require_relative "../support/checked_calls"
require_relative "../support/tiny_photo_models"

class PretrainedPhotosTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_pixels_and_logits_are_those_of_transformers
    TinyPhotoModels.recorded.each do |kind, record|
      model = tiny(kind)
      batch = checked(model, :preprocess, record["sizes"].map { pixels(*_1) })

      assert_equal record["pixels"], batch.value.map { Digest::MD5.hexdigest(_1.flatten.pack("C*")) }, kind
      assert_near record["logits"], model.keras.call(batch)
    end
  end

  def test_a_photo_comes_in_any_form
    model = tiny
    path = write_photo("one.png", pixels)
    expected = checked(model, :classify, pixels, top: 2)
    with_alpha = Tf.concat([pixels, pixels[0.., 0.., 0...1]], 2)

    assert_equal 2, expected.size
    [path, Pathname(path), StringIO.new(File.binread(path)), Tf.cast(pixels, :float), with_alpha].each do |photo|
      assert_equal expected, model.classify(photo, top: 2)
    end
    assert_equal [expected], model.classify(Tf.stack([pixels]), top: 2)
    grey = pixels[0.., 0.., 0]
    assert_equal model.classify(write_photo("grey.png", Tf.expand_dims(grey, -1))), model.classify(grey)
  end

  def test_many_photos_keep_their_order
    model = tiny("vit")
    photos = (1..10).map { pixels(_1, 9) }

    assert_near photos.map { model.embed(_1).value }, checked(model, :embed, photos)
    assert_equal [[], [0, 8], [0, 8, 12, 3]], [model.classify([]), model.embed([]).shape, model.preprocess([]).shape]
  end

  def test_the_head_reads_what_embed_gives
    model = tiny
    logits = model.keras.layers.last.call(model.embed([pixels]))
    headless = tiny(config: {"architectures" => ["ResNetModel"]})

    assert_near model.keras.call(model.preprocess(pixels)).value, logits
    assert_near model.embed(pixels).value, headless.embed(pixels)
    assert_raises(Tf::FailedPreconditionError) { headless.classify(pixels) }
  end

  def test_what_is_no_photo_is_refused
    model = tiny

    assert_refused(/a path, an IO or a tensor/) { model.classify([[1, 2], [3, 4]]) }
    assert_refused(/a path, an IO or a tensor/) { model.embed(nil) }
    assert_refused(/StringIO/) { model.classify(Tf::IO.encode_png(pixels).value) }
    assert_refused(/whole numbers/) { model.classify(Tf.cast(pixels, :float) / 255) }
    assert_refused(/whole numbers/) { model.classify(Tf.fill([2, 2, 3], 256)) }
    assert_refused(/whole numbers/) { model.classify(Tf.fill([2, 2, 3], Float::NAN)) }
    assert_refused(/1, 3 or 4 channels/) { model.classify(Tf.zeros([3, 9, 9])) }
    assert_refused(/each side/) { model.classify(Tf.zeros([0, 9, 3])) }
    assert_refused(/each side/) { model.classify(Tf.zeros([1, 65_536, 3])) }
    assert_raises(Tf::NotFoundError) { model.classify("#{@folder}/none.jpg") }
  end

  def test_other_settings_are_refused_by_name
    processor = {"resample" => 1, "do_center_crop" => true, "do_resize" => false, "crop_pct" => 2, "image_std" => 0,
                 "size" => {"longest_edge" => 9}, "image_processor_type" => "CLIPImageProcessor", "novel" => 1}
    processor.each { |key, value| assert_unimplemented(key) { tiny(processor: {key => value}) } }
    {"hidden_act" => "gelu", "num_channels" => 1, "layer_type" => "wide",
     "quantization_config" => {"load_in_8bit" => true}, "auto_map" => {"AutoModel" => "own.Net"}}.each do |key, value|
      assert_unimplemented(key) { tiny(config: {key => value}) }
    end
    assert_unimplemented("qkv_bias") { tiny("vit", config: {"qkv_bias" => false}) }
  end

  def test_settings_that_no_model_could_have_are_damage
    assert_match(/depths/, assert_raises(Tf::DataLossError) { tiny(config: {"depths" => [1]}) }.message)
    {"num_attention_heads" => 3, "hidden_dropout_prob" => "1", "patch_size" => [4]}.each do |key, value|
      assert_includes assert_raises(Tf::DataLossError) { tiny("vit", config: {key => value}) }.message, key
    end
    assert_raises(Tf::DataLossError) { tiny("vit", processor: {"size" => 16}) }
    assert_raises(Tf::DataLossError) { tiny(config: {"embedding_size" => 10**15}) }
  end

  def test_a_new_head_learns_on_a_frozen_base_and_loads_again
    Keras::Utils.set_random_seed(1)
    model = tiny(labels: %w[light dark])
    dark, light = write_classes
    features = model.embed(dark).value
    model.keras.get_layer("base").trainable = false
    model.keras.compile(optimizer: Keras::Optimizers::Adam.new(learning_rate: 0.1),
                        loss: Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true))
    model.keras.fit(checked(model, :dataset, "#{@folder}/photos", batch_size: 2), epochs: 10, verbose: 0)
    loaded = Tf::Pretrained.load(model.save("#{@folder}/tuned"))

    assert_equal(%w[dark light], loaded.classify([dark, light]).map { _1.first[:label] })
    assert_equal model.classify(dark), loaded.classify(dark)
    assert_equal features, loaded.embed(dark).value
  end

  def test_a_dataset_numbers_the_folders_by_the_labels
    model = tiny(labels: %w[light unseen dark])
    dark, = write_classes
    photos, numbers = model.dataset("#{@folder}/photos", shuffle: false).first
    orders = ->(data) { Array.new(3) { data.first.last.value } }
    shuffled = Array.new(2) { orders.call(model.dataset("#{@folder}/photos", seed: 3)) }

    assert_equal [[2, 2, 2, 0, 0, 0], model.preprocess(dark)[0].value], [numbers.value, photos[0].value]
    assert_equal(*shuffled)
    refute_equal 1, shuffled.first.uniq.size
    assert_refused(/"dark".*none of the labels/) { tiny.dataset("#{@folder}/photos") }
  end

  def test_a_keras_file_holds_a_vit
    model = tiny("vit")
    batch = model.preprocess(pixels)

    assert_near model.keras.call(batch).value, Keras.load_model(model.keras.save("#{@folder}/m.keras")).call(batch)
  end

  private

  def pixels(height = 20, width = 30) = TinyPhotoModels.pixels(height, width)

  def tiny(kind = "bottleneck", labels: nil, **changes)
    Tf::Pretrained.load(TinyPhotoModels.write("#{@folder}/model", kind, **changes), labels:)
  end

  def write_photo(name, photo) = "#{@folder}/#{name}".tap { Tf::IO.write_file(_1, Tf::IO.encode_png(photo)) }

  # Gives the first photo of each class.
  def write_classes
    {"dark" => 10, "light" => 220}.map do |name, level|
      Array.new(3) { write_photo("photos/#{name}/#{_1}.png", Tf.cast(Tf.fill([9, 9, 3], level + _1), :uint8)) }.first
    end
  end

  def assert_near(expected, tensor)
    expected.flatten.zip(tensor.value.flatten) { |one, other| assert_in_delta one, other, 1e-4 }
  end

  def assert_unimplemented(key, &) = assert_includes(assert_raises(Tf::UnimplementedError, &).message, "#{key} = ")
end
