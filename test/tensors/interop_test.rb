# frozen_string_literal: true

require "test_helper"
require "fiddle"

class InteropTest < Minitest::Test
  def test_memory_view
    view = Fiddle::MemoryView.new(Tf.constant([[1.0, 2.0], [3.0, 4.0]]))
    GC.start

    assert_equal ["f", [2, 2], [8, 4], true, 3.0], [view.format, view.shape, view.strides, view.readonly?, view[1, 0]]
    view.release

    assert_raises(ArgumentError) { Fiddle::MemoryView.new(Tf.constant("a")) }
  end

  def test_numo_round_trips_every_class
    require_numo
    %i[SFloat DFloat SComplex DComplex Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64].each do |name|
      array = Numo.const_get(name).new(2, 3).seq
      tensor = Tf.constant(array)

      assert_equal [array.to_a, array.class, array], [tensor.value, tensor.numo.class, tensor.numo]
    end
    assert_equal Numo::Bit[1, 0], Tf.constant(Numo::Bit[1, 0]).numo
    assert_equal [1.5], Tf.constant([1.5], dtype: :half).numo.to_a
  end

  def test_numo_views_and_other_dtypes_give_the_same_numbers
    require_numo
    array = Numo::DFloat.new(2, 3).seq

    [array.transpose, array[1, true], array[true, 1..], array.reverse].each do |view|
      assert_tensor view.to_a, :float, Tf.constant(view, dtype: :float)
    end
    assert_tensor (array + 1).to_a, :float, Tf.ones([3], dtype: :float) + array
    assert_refused(/does not fit uint8/) { Tf.constant(Numo::Int32[300], dtype: :uint8) }
    assert_refused(/cannot read the Numo array/) { Tf.constant(Numo::DFloat.new(2)) }
  end

  def test_numo_is_optional
    before = '$:.reject! { File.exist?(File.join(_1, "numo")) }'
    message = in_child("Tf.constant(1).numo rescue $!.message", before:, env: {"RUBYOPT" => "--disable-gems"})

    assert_match(/numo-narray gem/, message)
  end

  private

  def require_numo
    require "numo/narray"
  rescue LoadError then skip "Numo is not installed"
  end
end
