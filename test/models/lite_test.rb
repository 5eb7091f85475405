# frozen_string_literal: true

require "test_helper"

class LiteTest < Minitest::Test
  def interpreter(name, **options) = Tf::Lite::Interpreter.new("#{MODELS}/#{name}.tflite", **options)

  def test_details
    input = interpreter("pair").input_tensors.last
    readers = %i[name index dtype shape shape_signature num_dims num_elements num_bytes]
    description = readers.map { |reader| input.public_send(reader) }

    assert_equal ["serving_default_z:0", 1, :float, [1, 4], [-1, 4], 2, 4, 16], description
    assert_equal [0, 0], input.quantization_params.to_a
  end

  def test_resizing
    lite = interpreter("pair", threads: 2)
    a, z = lite.input_tensors
    sum = lite.output_tensors.find { _1.shape == [1, 1] }
    lite.resize_input(1, [3, 4]).resize_input(0, [3, 1])

    assert_equal [[3, 1], [-1, 1]], [sum.shape, sum.shape_signature]
    z.write([[1] * 4] * 3)
    a.write([[0], [1], [2]])
    earlier = lite.invoke && sum.read
    lite.resize_input(1, [2, 4])

    assert_equal [[10], [11], [12]], earlier.value
    assert_refused(/call invoke first/, Tf::FailedPreconditionError) { sum.read }
    assert_refused(/broadcast|shape/i) { lite.invoke }
    assert_equal [[0], [0]], lite.resize_input(0, [2, 1]).invoke && sum.read.value
  end

  def test_bad_resizes_and_writes
    lite = interpreter("pair")

    assert_refused(/no input 2/) { lite.resize_input(2, [1]) }
    [[0, 4], [-1, 4], nil].each { |shape| assert_refused(/at least 1/) { lite.resize_input(0, shape) } }
    assert_refused(/input 1.*expected shape \[1, 4\], got \[2\]/) { lite.input_tensors[1].write([1, 2]) }
    assert_refused(/output 0 cannot be written/) { lite.output_tensors[0].write([[1]]) }
    assert_refused(/threads: must be/) { interpreter("pair", threads: 0) }
    assert_raises(Tf::Error) { lite.resize_input(0, [2**31, 4]).invoke }
  end

  def test_quantization
    lite = interpreter("int8")
    input, output = lite.input_tensors + lite.output_tensors
    input.write([[0.5, -0.25, 1, 9]], quantize: true)
    lite.invoke

    assert_in_delta 2 / 255.0, input.quantization_params.scale, 1e-4
    assert_close [[0.5, -0.25, 1.0, 1.0]], input.read(dequantize: true), 0.01
    assert_close [[7.0]], output.read(dequantize: true), 0.02
    assert_equal :int8, output.read.dtype
    assert_refused(/300.*does not fit int8/) { input.write([[300] * 4]) }
  end

  def test_buffers_of_the_exact_size
    Warning[:experimental] = false
    input = interpreter("pair").input_tensors.last
    bytes = [1, 2, 3, 4].pack("e*")

    assert_equal bytes, input.copy_from_buffer(bytes).copy_to_buffer("\0".b * 16)
    assert_equal [[1, 2, 3, 4]], input.copy_from_buffer(input.copy_to_buffer(IO::Buffer.new(16))).read.value
    assert_refused(/input 1 has 16 bytes, and the buffer 15/) { input.copy_from_buffer("\0" * 15) }
    assert_refused(/input 1 has 16 bytes, and the buffer 17/) { input.copy_to_buffer(IO::Buffer.new(17)) }
    assert_refused(/read-only/) { input.copy_to_buffer(bytes.freeze) }
  end

  def test_close
    lite = interpreter("pair").invoke
    output = lite.output_tensors.first
    2.times { lite.close }

    %i[read shape name num_bytes].each { |use| assert_raises(Tf::FailedPreconditionError) { output.public_send(use) } }
    assert_raises(Tf::FailedPreconditionError) { lite.invoke }
    assert_includes lite.inspect + output.inspect, "closed"
  end

  def test_a_tensor_keeps_its_interpreter_alive
    input = interpreter("pair").input_tensors.last
    GC.start

    assert_equal [[0] * 4], input.read.value
  end
end
