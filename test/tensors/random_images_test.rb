# frozen_string_literal: true

require "test_helper"

class RandomImagesTest < Minitest::Test
  Image = Tf::Image
  CALLS = {random_flip_left_right: [], random_flip_up_down: [], random_brightness: [0.2], random_hue: [0.2],
           random_contrast: [0.5, 2], random_saturation: [0.5, 2], random_jpeg_quality: [10, 90],
           random_crop: [[2, 2, 3]]}.freeze

  def setup = Tf::Random.set_seed(1)
  def teardown = Tf::Random.set_seed(nil)

  def test_each_draws_anew_and_alike_eagerly_traced_and_in_a_dataset
    image = Tf.cast(Tf.reshape(Tf.range(48) * 37 % 256, [4, 4, 3]), :uint8)
    CALLS.each do |name, arguments|
      change = ->(x) { Image.public_send(name, x, *arguments) }
      traced = Tf.function(input_signature: [Tf::TensorSpec.new([nil, nil, 3], :uint8)], &change)
      mapped = Tf::Data::Dataset.from_tensors(image).repeat(12).map(&change)
      eager = seeded { Array.new(12) { change.call(image) } }

      assert_operator eager.map(&:value).uniq.size, :>, 1, name
      assert_equal eager, seeded { Array.new(12) { traced.call(image) } }, name
      assert_equal eager, seeded { mapped.to_a }, name
      assert_equal [eager.first.shape, :uint8], [mapped.element_spec.shape, mapped.element_spec.dtype], name
    end
  end

  def test_each_image_of_a_batch_flips_by_itself
    flipped = Image.random_flip_left_right([[[[1], [2]]]] * 400).value.map(&:flatten).tally

    assert_equal [[1, 2], [2, 1]], flipped.keys.sort
    assert_in_delta 200, flipped[[2, 1]], 40
  end

  def test_draws_cover_their_range
    assert_equal [[0, 1], [1, 2], [2, 3]], Array.new(50) { Image.random_crop([0, 1, 2, 3], [2]).value }.uniq.sort
    assert_close [0.3, 0.7], Array.new(200) { Image.random_brightness([[[0.5]]], 0.2).to_f }.minmax, 0.02
    assert_close [0.5, 2.0], Array.new(200) { Image.random_contrast([[[-1.0], [1.0]]], 0.5, 2).max.to_f }.minmax, 0.05
  end

  def test_bad_bounds_are_refused
    image = Tf.zeros([2, 2, 3], dtype: :float)

    assert_refused(/must fit/) { Image.random_crop(image, [3, 2, 3]) }
    assert_refused(/same shape/) { Image.random_crop(image, [2, 2]) }
    assert_refused(/negative/) { Image.random_brightness(image, -1) }
    assert_refused(/0 to 0.5/) { Image.random_hue(image, 0.6) }
    assert_refused(/below upper/) { Image.random_saturation(image, 1, 1) }
    assert_refused(/0 to 100/) { Image.random_jpeg_quality(image, 50, 101) }
  end

  private

  def seeded
    Tf::Random.set_seed(3)
    yield
  end
end
