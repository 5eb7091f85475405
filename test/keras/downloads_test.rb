# frozen_string_literal: true

require "test_helper"
require "digest"
require "socket"
require "zlib"

class DownloadsTest < Minitest::Test
  Stop = Class.new(StandardError)

  def setup
    @downloading = Thread.current
    @folder = Dir.mktmpdir
    @server = TCPServer.new("127.0.0.1", 0)
    @requests = 0
    @serving = Thread.new { loop { answer(@server.accept) } }
  end

  def teardown
    @serving.kill.join
    @server.close
    FileUtils.rm_rf(@folder)
  end

  def answer(client)
    path = client.gets("\r\n\r\n")[%r{/\w+}]
    @requests += 1
    return interrupt(client) if path == "/stopped"

    head = {"/moved" => "302 Found\r\nLocation: /whole", "/absent" => "404 Not Found"}.fetch(path, "200 OK")
    client.write("HTTP/1.1 #{head}\r\nContent-Length: #{path == "/short" ? 9 : 4}\r\nConnection: close\r\n\r\ndata")
  ensure
    client.close
  end

  def interrupt(client)
    @downloading.raise(Stop)
    client.read
  end

  def get(path, **options)
    origin = "http://127.0.0.1:#{@server.addr[1]}/#{path}"
    capture_io { @path = Tf::Keras::Utils.get_file(origin:, cache_dir: @folder, **options) }.then { @path }
  end

  def test_a_file_is_fetched_once_and_again_if_it_has_changed
    file_hash = Digest::SHA256.hexdigest("data")
    File.write(Array.new(2) { get("whole", file_hash:) }.last, "spoilt")

    assert_equal ["data", 2], [File.read(get("whole", file_hash:)), @requests]
    assert_equal "data", File.read(get("moved"))
  end

  def test_a_failure_leaves_nothing
    assert_refused(/checksum/, Tf::DataLossError) { get("whole", file_hash: "0" * 32) }
    assert_refused(/Cannot download/, Tf::UnavailableError) { get("short") }
    assert_refused(/404/, Tf::UnavailableError) { get("absent") }
    assert_empty Dir.children("#{@folder}/datasets")
  end

  def test_an_interrupt_is_not_taken_for_a_failed_download
    assert_raises(Stop) { get("stopped") }
  end

  def test_names_stay_inside_the_cache
    assert_refused(/no plain file name/) { Tf::Keras::Utils.get_file("../x", "http://127.0.0.1:#{@server.addr[1]}/whole") }
    assert_refused(/http or https/) { Tf::Keras::Utils.get_file(origin: "|ls") }
  end

  def test_mnist_from_a_local_folder
    %w[train t10k].each do |part|
      File.binwrite("#{@folder}/#{part}-images-idx3-ubyte.gz", Zlib.gzip([2051, 1, 1, 2, 7, 8].pack("N4C*")))
      File.binwrite("#{@folder}/#{part}-labels.idx1-ubyte", [2049, 1, 9].pack("N2C"))
    end

    assert_equal [[[[7, 8]]], [9]] * 2, Tf::Keras::Datasets::FashionMNIST.load_data(path: @folder).flatten.map(&:value)
    File.truncate("#{@folder}/t10k-labels.idx1-ubyte", 8)

    assert_refused(/t10k-labels.*cut short/, Tf::DataLossError) { Tf::Keras::Datasets::MNIST.load_data(path: @folder) }
  end
end
