# frozen_string_literal: true

require "test_helper"
require_relative "../support/photo_bytes"

class KerasDirectoriesTest < Minitest::Test
  include PhotoBytes

  Utils = Tf::Keras::Utils

  def setup = @root = "#{Dir.mktmpdir}/données [1]*"
  def teardown = FileUtils.rm_rf(File.dirname(@root))

  def test_a_dataset_gives_what_serving_does
    pixels = Tf.reshape(Tf.range(7 * 12 * 3), [7, 12, 3]).value
    write("a/1.JPG" => turned_jpeg(pixels, 6), "a/2.png" => turned_png(pixels, 7), "a/3.gif" => gif(2, 2, gif_frame),
          "a/4.bmp" => bmp(2, 8, "\1\0\0\0", "\1\2\3\0\4\5\6\0"), "a/5.png" => palette_png,
          "a/6.webp" => File.binread("#{ROOT}/test/fixtures/tiny.webp"))
    crop = Tf::Keras::Layers::Resizing.new(4, 5, crop_to_aspect_ratio: true)
    {{color_mode: :rgb} => -> { Tf::Image.resize(_1, [4, 5]) },
     {color_mode: :rgba, pad_to_aspect_ratio: true} => -> { Tf::Image.resize_with_pad(_1, 4, 5) },
     {color_mode: :grayscale, crop_to_aspect_ratio: true} => -> { crop.call(_1.cast(:float)) }}.each do |options, serve|
      dataset = photos(image_size: [4, 5], **options)
      served = dataset.file_paths.map { serve.call(Utils.load_img(_1, color_mode: options[:color_mode])) }

      assert_equal Tf.stack(served), dataset.first.first
      assert_equal [1, [nil, 4, 5, served.first.shape.last]], [dataset.cardinality, dataset.element_spec.first.shape]
    end
  end

  def test_bad_photos_are_named
    write("a/1.png" => png([[[1]]]), "a/é.png" => png([[[1]]])[0..-20])
    dataset = photos

    assert_refused(%r{a/é.png is damaged or cut off}) { dataset.to_a }
    write("a/1.png" => png([[[2]]]))

    assert_refused(/1.png has changed/) { dataset.to_a }
    write("a/3.HEIC" => "\0\0\0\x18ftypheic")

    assert_refused(/3.HEIC is in the HEIC format/) { photos }
  end

  # Each photo is decoded in a dataset of its own, which must not wait for the thread that runs it.
  def test_one_thread_is_enough
    write((1..20).to_h { ["a/#{_1}.png", png([[[_1]]])] })
    output, = run_ruby(<<~RUBY)
      require "tensorflow"
      Tf.configure(threads: 1)
      photos = Tf::Keras::Utils.image_dataset_from_directory(#{@root.dump}, image_size: 1, verbose: false)
      print photos.first[0].sum.to_i
    RUBY

    assert_equal "630", output
  end

  def test_litter_is_left_out_and_nested_files_are_read
    write(%w[b/2.TXT b/deep/1.txt a/é[1].txt a/._x.txt a/.DS_Store a/Thumbs.db .git/x.txt __MACOSX/a/x.txt
             a/@eaDir/x.txt].to_h { [_1, _1] })

    assert_silent { assert_equal [%w[a/é[1].txt b/2.TXT b/deep/1.txt], [0, 1, 1]], texts.first.map(&:value) }
  end

  def test_whatever_else_is_left_out_gets_a_warning
    write("a/notes.doc" => "", "b/1.txt" => "x", "loose.txt" => "")

    assert_output(nil, /classes \["a"\] .* have no files.*left out 2 .*loose.txt/m) do
      assert_equal [["x"], [1]], texts.first.map(&:value)
    end
  end

  def test_links_are_followed_on_request_and_not_in_circles
    write("a/1.txt" => "1", ".shared/2.txt" => "2")
    File.symlink("#{@root}/.shared", "#{@root}/a/more")
    File.symlink("#{@root}/a", "#{@root}/a/again")

    assert_output(nil, /left out 2/) { assert_equal ["1"], texts(labels: nil).first.value }
    assert_equal %w[1 2], texts(labels: nil, follow_links: true).first.value
  end

  def test_labels
    write("cafe\u0301/1.txt" => "x", "tea/1.txt" => "y")

    assert_tensor [[0.0], [1.0]], :float, texts(label_mode: :binary).first.last
    assert_tensor [[0.0, 1.0], [1.0, 0.0]], :float, texts(labels: [1, 0], label_mode: :categorical).first.last
    assert_equal [%w[y x], [0, 1]], texts(class_names: %w[tea café]).first.map(&:value)
    assert_equal [%w[tea], nil], [texts(class_names: [:tea]).class_names, texts(label_mode: nil).class_names]
    assert_refused(/no folder "milk"/) { texts(class_names: %w[milk]) }
    assert_refused(/1 labels for 2 files/) { texts(labels: [1]) }
    assert_refused(/must be in 0...2/) { texts(labels: [1, 2], label_mode: :categorical) }
    assert_refused(/need 2 classes/) { texts(class_names: %w[tea], label_mode: :binary) }
  end

  def test_a_seed_holds_out_the_files_that_keras_does
    write((0..9).to_h { ["#{_1 / 5}/#{_1}.txt", _1.to_s] })
    split = {shuffle: true, validation_split: 0.3}
    train, held_out = texts(**split, seed: 1, subset: :both)
    passes = Array.new(2) { train.first.map(&:value).transpose }

    assert_equal [%w[7 8 5], [1, 1, 1]], held_out.first.map(&:value)
    assert_equal held_out.file_paths, texts(**split, seed: 1, subset: :validation).file_paths
    assert_equal([0, 1, 2, 3, 4, 6, 9].map { [_1.to_s, _1 / 5] }, passes.first.sort)
    refute_equal(*passes)
    assert_refused(/needs seed:/) { texts(**split, subset: :training) }
    assert_refused(/go together/) { texts(subset: :training) }
  end

  def test_an_unshuffled_subset_warns_that_it_may_overlap_a_shuffled_one
    write((0..9).to_h { ["#{_1 / 5}/#{_1}.txt", _1.to_s] })

    assert_output(nil, /validation subset overlaps/) { texts(validation_split: 0.3, seed: 1, subset: :validation) }
    assert_silent { texts(validation_split: 0.3, seed: 1, subset: :both) }
    assert_silent { texts(validation_split: 0.3, subset: :validation) }
  end

  def test_encodings
    encoded = %w[UTF-8 UTF-16LE UTF-16BE].to_h { ["a/#{_1}.txt", "\uFEFFé😀z".encode(_1)] }
    write("a/0.txt" => "", "a/1.txt" => "\uFEFF", **encoded)

    assert_equal ["", "", *["é😀"] * 3], texts(labels: nil, max_length: 2).first.value
    ["é".encode("Windows-1252"), "ab".encode("UTF-16LE")].each do |bytes|
      write("a/old.txt" => bytes)

      assert_refused(/old.txt is not UTF-8/) { texts }
    end
  end

  private

  def texts(**options) = Utils.text_dataset_from_directory(@root, shuffle: false, verbose: false, **options)
  def photos(**options) = Utils.image_dataset_from_directory(@root, shuffle: false, verbose: false, **options)

  def write(files)
    files.each do |name, bytes|
      FileUtils.mkdir_p(File.dirname("#{@root}/#{name}"))
      File.binwrite("#{@root}/#{name}", bytes)
    end
  end
end
