# frozen_string_literal: true

require "zlib"

# 1,797 handwritten digits of 8 x 8 pixels.
module DigitsData
  HELD_OUT = 360

  # [images, labels] for training, and the same for testing. An image is 64 values from 0 to 1.
  def self.load
    lines = Zlib::GzipReader.open(File.join(__dir__, "digits.csv.gz"), &:readlines).shuffle(random: Random.new(1))
    rows = Tf.constant(lines.map { |line| line.split(",").map(&:to_i) })
    [rows[HELD_OUT..], rows[...HELD_OUT]].map { |part| [part[true, ...64].cast(:float) / 16, part[true, 64]] }
  end

  # Prints images side by side, with a caption under each.
  def self.show(images, captions)
    images.reshape([-1, 8, 8]).transpose([1, 0, 2]).value.each do |line|
      puts line.map { |pixels| pixels.map { |ink| " .+*@"[(ink * 4).round] * 2 }.join }.join("    ").rstrip
    end
    puts captions.map { |caption| caption.center(16) }.join("    ").rstrip
  end
end
