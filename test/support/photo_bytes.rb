# frozen_string_literal: true

require "zlib"

# Small image files, written byte by byte where TensorFlow has no encoder.
module PhotoBytes
  module_function

  def png(pixels, dtype: :uint8) = Tf::IO.encode_png(Tf.constant(pixels, dtype:)).value.b
  def jpeg(pixels) = Tf::IO.encode_jpeg(Tf.cast(pixels, :uint8)).value.b
  def png_chunk(type, data) = [data.bytesize, type, data, Zlib.crc32(type + data)].pack("Na4a*N")
  def exif(orientation) = ["II", 42, 8, 1, 0x112, 3, 1, orientation, 0].pack("a2vVvvvVVV")
  def turned_png(pixels, orientation) = png(pixels).insert(33, png_chunk("eXIf", exif(orientation)))

  def turned_jpeg(pixels, orientation)
    segment = "Exif\0\0#{exif(orientation)}"
    jpeg(pixels).insert(2, [0xFFE1, segment.bytesize + 2, segment].pack("nna*"))
  end

  # Two pixels of one bit: red, then blue.
  def palette_png(extra = "")
    ["\x89PNG\r\n\x1A\n".b, png_chunk("IHDR", [2, 1, 1, 3, 0, 0, 0].pack("NNC5")),
     png_chunk("PLTE", [255, 0, 0, 0, 0, 255].pack("C*")), extra,
     png_chunk("IDAT", Zlib.deflate("\0\x40")), png_chunk("IEND", "")].join
  end

  # One row.
  def bmp(width, bits, row, palette = "")
    start = 54 + palette.bytesize
    ["BM", start + row.bytesize, 0, start, 40, width, 1, 1, bits, 0, 0, 0, 0, palette.bytesize / 4, 0, palette, row]
      .pack("a2V6vvV6a*a*")
  end

  # Its colours are red and blue.
  def gif(width, height, *blocks)
    ["GIF89a", width, height, 0x80, 0, 0, 255, 0, 0, 0, 0, 255, blocks.join, ";"].pack("a6vvC9a*a")
  end

  # It has the data of one red pixel, whatever size it claims.
  def gif_frame(left: 0, size: 1) = [0x2C, left, 0, size, size, 0, 2, 2, 0x44, 1, 0].pack("Cv4C*")
end
