# frozen_string_literal: true

require "test_helper"

# Other copies of TensorFlow's bundled libraries, and other allocators, in the same process.
class NeighboursTest < Minitest::Test
  parallelize_me!

  # Stands in for any other version, such as zlib-ng: TensorFlow must not call it at all.
  IMPOSTOR = <<~C
    #include <stdlib.h>
    int inflateReset(void *stream) { abort(); }
    int inflateReset2(void *stream, int bits) { abort(); }
    int inflateInit2_(void *stream, int bits, const char *version, int size) { abort(); }
    int deflateInit2_(void *stream, int a, int b, int c, int d, int e, const char *version, int size) { abort(); }
    void *DGifOpen(void *data, void *read, int *error) { abort(); }
  C

  WORK = <<~RUBY.freeze
    image = Tf.ones([2, 2, 3], dtype: :uint8)
    [Tf::IO.decode_png(Tf::IO.encode_png(image)) == image,
     Tf::IO.decode_gif(File.binread("#{ROOT}/test/fixtures/two_frames.gif")).shape.first,
     Tf::Strings.regex_replace("a", "a", "b").value,
     Tf.load_model("#{MODELS}/words").predict(["ruby"])[:ids].value,
     forked { Tf.load_model("#{MODELS}/pair.tflite").predict(z: [[1] * 4], a: [[0]])[:sum].value }]
  RUBY
  ANSWERS = [true, 2, "b", [0], [[10.0]]].freeze

  def system_library(name) = Dir.glob("/usr/lib/*/lib#{name}.so.*").first || skip("lib#{name} is not installed")

  def work_beside(*libraries)
    linux_only
    Dir.mktmpdir do |folder|
      compile_library(impostor = "#{folder}/libimpostor.so", IMPOSTOR)
      in_child(WORK, env: {"LD_PRELOAD" => [*libraries, impostor].join(" ")})
    end
  end

  def test_other_copies_of_bundled_libraries
    assert_equal ANSWERS, work_beside(system_library("re2"))
  end

  %w[jemalloc tcmalloc_minimal mimalloc].each do |allocator|
    define_method(:"test_the_same_beside_#{allocator}") do
      assert_equal ANSWERS, work_beside(system_library(allocator), system_library("re2"))
    end
  end
end
