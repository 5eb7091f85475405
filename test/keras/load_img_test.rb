# frozen_string_literal: true

require "test_helper"
require "tempfile"
require_relative "../support/photo_bytes"

class KerasLoadImgTest < Minitest::Test
  include PhotoBytes

  Utils = Tf::Keras::Utils
  Native = Tf.const_get(:Native)
  STORED = [[[1], [2], [3]], [[4], [5], [6]]].freeze
  # What a viewer shows for STORED under each orientation.
  SHOWN = {1 => [[1, 2, 3], [4, 5, 6]], 2 => [[3, 2, 1], [6, 5, 4]], 3 => [[6, 5, 4], [3, 2, 1]],
           4 => [[4, 5, 6], [1, 2, 3]], 5 => [[1, 4], [2, 5], [3, 6]], 6 => [[4, 1], [5, 2], [6, 3]],
           7 => [[6, 3], [5, 2], [4, 1]], 8 => [[3, 6], [2, 5], [1, 4]]}.freeze
  Upload = Struct.new(:original_filename, :io) do
    def read(length) = io.read(length)
  end

  def test_the_extension_reads_sizes_and_orientations
    assert_equal([[3, 2], [3, 2], nil, nil], [png(STORED), jpeg(STORED), "", "words"].map { Native.image_size(_1) })
    assert_equal([1, *1..8, 1], (0..9).map { Native.image_orientation(turned_jpeg(STORED, _1)) })
    assert_equal([1, 1], ["", turned_jpeg(STORED, 6)[0, 20]].map { Native.image_orientation(_1) })
  end

  def test_every_orientation_comes_out_upright
    SHOWN.each { |orientation, shown| assert_equal shown, grey(turned_png(STORED, orientation)) }

    assert_equal [3, 2, 3], Utils.load_img(bytes: turned_jpeg(STORED, 6)).shape
  end

  def test_a_webp_is_turned_with_or_without_a_label_on_its_exif
    webp = File.binread("#{ROOT}/test/fixtures/tiny.webp")
    turned = Tf::Image.rot90(Utils.load_img(bytes: webp), k: 2)

    refute_equal turned, Utils.load_img(bytes: webp)
    [exif(3), "Exif\0\0#{exif(3)}"].each do |chunk|
      assert_equal turned, Utils.load_img(bytes: webp + ["EXIF", chunk.bytesize, chunk].pack("a4Va*"))
    end
  end

  def test_colour_modes
    clear = png([[[255, 0, 0, 9]]])

    assert_tensor [[[255, 0, 0]]], :uint8, Utils.load_img(bytes: clear)
    assert_equal [[[255, 0, 0, 9]]], rgba(clear)
    assert_equal [[76]], grey(clear)
    assert_equal [[0x12]], grey(png([[[0x1234]]], dtype: :uint16))
    assert_equal [[[255, 0, 0, 255], [0, 0, 255, 255]]], rgba(palette_png)
    assert_equal [[[255, 0, 0, 7], [0, 0, 255, 255]]], rgba(palette_png(png_chunk("tRNS", "\7")))
    assert_tensor [[[255.0, 0.0, 0.0]]], :float, Utils.img_to_array(Utils.load_img(bytes: clear))
  end

  def test_bmp_palettes_and_unused_bytes
    assert_equal [[[6, 5, 4, 255], [3, 2, 1, 255]]], rgba(bmp(2, 8, "\1\0\0\0", "\1\2\3\0\4\5\6\0"))
    assert_equal [[[3, 2, 1, 255]]], rgba("#{bmp(1, 32, "\1\2\3\0")}more")
    assert_refused(/not an uncompressed Windows BMP/) { rgba(bmp(1, 16, "\0\0\0\0")) }
  end

  def test_only_the_first_frame_of_a_gif_is_decoded
    assert_equal [[0, 76]], grey(gif(2, 1, gif_frame(left: 1), gif_frame(size: 60_000)))
    transparent = gif(1, 1, "\x21\xF9\4\1\0\0\0\0".b, gif_frame)

    assert_equal [[76]], grey(transparent)
    assert_refused(/GIF with transparency/) { rgba(transparent) }
  end

  # Pillow loses this transparency at 2 and 4 bits.
  def test_a_grey_png_keeps_its_transparent_shade
    file = ["\x89PNG\r\n\x1A\n".b, png_chunk("IHDR", [2, 1, 4, 0, 0, 0, 0].pack("NNC5")), png_chunk("tRNS", "\0\1"),
            png_chunk("IDAT", Zlib.deflate("\0\x1F")), png_chunk("IEND", "")].join

    assert_equal [[[17, 17, 17, 0], [255, 255, 255, 255]]], rgba(file)
  end

  def test_too_many_pixels_are_refused_by_the_header
    huge = png(STORED).tap { _1[8, 25] = png_chunk("IHDR", [20_000, 20_000, 8, 0, 0, 0, 0].pack("NNC5")) }

    assert_refused(/20000x20000 pixels, above max_pixels: 100000000/) { grey(huge) }
    assert_refused(/60000x60000/) { grey(gif(1, 1, gif_frame(size: 60_000))) }
    assert_refused(/3x2 pixels/) { Utils.load_img(bytes: jpeg(STORED), max_pixels: 5) }
    assert_equal [2, 3, 3], Utils.load_img(bytes: jpeg(STORED), max_pixels: 6).shape
  end

  def test_errors_name_the_file_and_the_cause
    {"" => "is empty", "\0\0\0\x18ftypheic" => "is in the HEIC format", "<html>" => "is not a JPEG",
     png(STORED)[0..-20] => "is damaged", gif(1, 1, gif_frame)[0..-4] => "is damaged",
     gif(9, 9, gif_frame(size: 9)) => "is damaged",
     bmp(1, 32, "\1") => "is damaged"}.each do |bytes, cause|
      assert_refused(/café.jpg #{cause}/) { Utils.load_img(Upload.new("café.jpg", StringIO.new(bytes))) }
    end
    assert_refused(/absent.png/, Tf::NotFoundError) { Utils.load_img("absent.png") }
    assert_refused(/is not a file/) { Utils.load_img(__dir__) }
  end

  def test_every_kind_of_source
    bytes = png(STORED)
    expected = Utils.load_img(bytes:)
    file = Tempfile.new(binmode: true).tap { _1.write(bytes) }
    pipe = IO.pipe.tap { |_, writer| (writer.binmode << bytes).close }.first

    [file, file, file.path, Pathname(file.path), StringIO.new(bytes), pipe].each do |source|
      assert_equal expected, Utils.load_img(source)
    end
    assert_equal bytes, file.read
    assert_equal expected, Utils.load_img(file.tap(&:close))
    assert_equal expected, Utils.load_img(bytes: Tf.constant(bytes))
  end

  def test_bytes_never_name_a_file
    path = "#{ROOT}/test/fixtures/tiny.bmp"

    assert_refused(/the image is not a JPEG/) { Utils.load_img(bytes: path) }
    assert_refused(/must be a String or an IO/) { Utils.load_img(bytes: Pathname(path)) }
    assert_refused(/a String is a path/) { Utils.load_img(File.binread(path)) }
  end

  # The numbers are Pillow's.
  def test_resizing
    row = png([[[0], [100], [200], [40]]])

    assert_equal [[100, 40]], grey(row, target_size: [1, 2])
    assert_equal [[71, 117]], grey(row, target_size: [1, 2], interpolation: :bilinear)
    assert_equal [[50, 120]], grey(row, target_size: [1, 2], interpolation: :box)
    assert_equal [[100, 200]], grey(row, target_size: [1, 2], keep_aspect_ratio: true)
  end

  private

  def grey(bytes, **options) = Utils.load_img(bytes:, color_mode: :grayscale, **options).value.map(&:flatten)
  def rgba(bytes) = Utils.load_img(bytes:, color_mode: :rgba).value
end
