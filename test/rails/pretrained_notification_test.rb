# frozen_string_literal: true

require "test_helper"

class PretrainedNotificationTest < Minitest::Test
  SUPPORT = File.expand_path("../support", __dir__)

  def test_each_prediction_of_a_pretrained_model_is_announced
    needs("active_support")
    events = in_child(<<~RUBY)
      %w[tmpdir tensorflow/rails #{SUPPORT}/tiny_text_model #{SUPPORT}/tiny_photo_models].each { require _1 }
      events = []
      ActiveSupport::Notifications.subscribe("predict.tensorflow") { |*, payload| events << payload }
      Dir.mktmpdir do |folder|
        text = TinyTextModel.write("\#{folder}/text")
        Tf::Pretrained.load(text).embed(%w[good bad])
        Tf::Pretrained.load(text, labels: %w[match]).then { [_1.classify("good"), _1.rank("good", %w[bad])] }
        photos = Tf::Pretrained.load(TinyPhotoModels.write("\#{folder}/photos", "basic"))
        TinyPhotoModels.pixels(20, 20).then { [photos.classify(_1), photos.embed(_1)] }
      end
      events.map { [_1[:model].class.name[/\\w+$/], File.basename(_1[:path]), _1[:signature]].join(" ") }
    RUBY

    assert_equal ["TextModel text embed", "TextModel text classify", "TextModel text rank",
                  "ImageModel photos classify", "ImageModel photos embed"], events
  end
end
