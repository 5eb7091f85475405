# frozen_string_literal: true

require "test_helper"

# What the extension assumes of Ruby, TensorFlow, LiteRT and Numo, where `rake test:rust` cannot check it.
class ExtensionTest < Minitest::Test
  # Ruby keeps a Float in the value's own bits only within a range of exponents.
  def test_floats_of_every_exponent_keep_their_bits
    random = Random.new(1)
    magnitudes = (-1074..1023).flat_map { |exponent| [1.0, 1 + random.rand].map { Math.ldexp(_1, exponent) } }
    floats = [0.0, Float::INFINITY, *magnitudes].flat_map { [_1, -_1] }

    assert_equal floats.pack("d*"), Tf.constant(floats, dtype: :double).to_binary
  end

  # The extension reads a large String through such a copy, while other threads may change the original.
  def test_a_shared_copy_of_a_string_keeps_its_bytes_in_place
    assert_equal [true, "aaaa"], in_child(<<~RUBY, before: 'require "fiddle"')
      share = Fiddle::Function.new(Fiddle::Handle::DEFAULT["rb_str_new_shared"], [:uintptr_t], :uintptr_t, need_gvl: true)
      original = "a" * 100_000
      copy = Fiddle.dlunwrap(share.call(Fiddle.dlwrap(original))).freeze
      address = Fiddle::Pointer[copy].to_i
      original.setbyte(0, 0)
      original.clear
      GC.compact
      [Fiddle::Pointer[copy].to_i == address, Fiddle::Pointer.new(address)[0, 4]]
    RUBY
  end

  def test_a_missing_kernel_is_reported_without_the_list_of_all_others
    error = assert_raises(Tf::NotFoundError) { Tf::RawOps.lgamma(x: Tf.constant([1], dtype: :bfloat16)) }

    assert_match(/Lgamma.*bfloat16\[1\]/, error.message)
    refute_match(/DT_DOUBLE/, error.message)
  end

  def test_litert_takes_the_thread_count
    linux_only

    assert_equal [0, 2], in_child(<<~RUBY)
      # The first one also starts the thread on which the gem loads its parts.
      interpreters = [Tf::Lite::Interpreter.new("#{MODELS}/pair.tflite", threads: 1)]
      [1, 3].map do |threads|
        before = Dir.children("/proc/self/task")
        interpreters << Tf::Lite::Interpreter.new("#{MODELS}/pair.tflite", threads:)
        (Dir.children("/proc/self/task") - before).size
      end
    RUBY
  end

  def test_a_numo_array_is_never_read_past_its_end
    require_numo
    liar = Class.new(Numo::SFloat) do
      def shape = [1000]
      def size = 1000
      def byte_size = 4000
    end

    assert_refused(/takes 4000 bytes, got 8/) { Tf.constant(liar.new(2).seq) }
  end

  def test_filling_a_numo_array_respects_what_it_shares
    require_numo
    fill = ->(array) { Tf.const_get(:Native).copy_to_numo(Tf.constant([7, 8], dtype: :uint8), array) }
    bytes = "\0\0".b.freeze
    sharing = Numo::UInt8.from_binary(bytes).tap(&fill)
    whole = Numo::UInt8.zeros(4).tap { fill.call(_1[1..2]) }

    assert_equal [[0, 0], [7, 8], [0, 7, 8, 0]], [bytes.bytes, sharing.to_a, whole.to_a]
    assert_raises(RuntimeError) { fill.call(Numo::UInt8.zeros(2).freeze) }
    assert_refused(/Numo/) { fill.call(Numo::UInt8.zeros(1)) }
  end

  def test_the_gem_holds_the_sources_of_both_crates
    sources = Dir.glob("ext/**/{*.rs,Cargo.*}", base: ROOT).grep_v(%r{/target/})

    assert_includes sources, "ext/tensorflow/core/src/lib.rs"
    assert_empty sources - Gem::Specification.load("#{ROOT}/tensorflow.gemspec").files
  end

  private

  def require_numo
    require "numo/narray"
  rescue LoadError
    skip "Numo is not installed"
  end
end
