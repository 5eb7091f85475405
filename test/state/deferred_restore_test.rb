# frozen_string_literal: true

require "test_helper"

class DeferredRestoreTest < Minitest::Test
  Checkpoint = Tf::Train::Checkpoint

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def layer(value = nil)
    Tf::Keras::Layers::Dense.new(1, use_bias: false).tap do |dense|
      dense.call([[1]]) && dense.set_weights([[[value]]]) if value
    end
  end

  def write(dense) = Checkpoint.new(dense:).write("#{@folder}/x")

  def test_it_gives_the_values_that_the_restore_saw
    rewritten, deleted = Array.new(2) { layer.tap { |dense| Checkpoint.new(dense:).restore(write(layer(2))) } }
    write(layer(3))

    assert_equal [[2]], rewritten.call([[1]]).value
    FileUtils.rm_rf(@folder)

    assert_equal [[2]], deleted.call([[1]]).value
  end

  def test_one_that_fails_is_not_forgotten_until_another_takes_its_place
    dense = layer
    checkpoint = Checkpoint.new(dense:).restore(write(layer(2)))

    assert_refused(/has shape \[1, 1\]/) { dense.call([[1, 1]]) }
    assert_refused(/would be lost/, Tf::FailedPreconditionError) { checkpoint.write("#{@folder}/y") }
    wide = layer.tap { _1.call([[1, 1]]) }
    checkpoint.restore(write(wide))

    assert_equal wide.call([[1, 2]]), dense.call([[1, 2]])
    checkpoint.write("#{@folder}/y")
  end

  def test_an_index_of_many_blocks_gives_each_dtype
    tensors = Array.new(3000) { |at| ["#{at}#{"é" * 60}", at.even? ? Tf.constant("a") : Tf.constant(1.5)] }.to_h
    bundle = Tf.const_get(:Formats)::Bundle.new("#{@folder}/x")
    bundle.write(tensors)

    assert_operator File.size("#{@folder}/x.index"), :>, 256 * 1024
    assert_equal(tensors, bundle.reading { |read| read.call(tensors.transform_values { nil }) })
  end

  def test_a_damaged_index_is_refused_and_can_be_written_over
    bytes = File.binread("#{write(layer(2))}.index")
    random = Random.new(1)
    60.times do
      damaged = bytes.dup.tap { _1.setbyte(random.rand(bytes.size), random.rand(256)) }
      File.binwrite("#{@folder}/x.index", damaged)
      begin
        assert_equal [[2]], layer.tap { |dense| Checkpoint.new(dense:).restore("#{@folder}/x") }.call([[1]]).value
      rescue Tf::Error
        assert_path_exists "#{write(layer(2))}.data-00000-of-0000#{Dir.children(@folder).size - 1}"
      end
    end
  end
end
