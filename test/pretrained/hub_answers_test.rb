# frozen_string_literal: true

require "test_helper"
require "zlib"
require_relative "../support/hub_setup"

# The forms that answers take at the public hub, its storage and the proxies between.
class HubAnswersTest < Minitest::Test
  include HubSetup

  def test_redirects_keep_their_queries
    query = "?%2Facme%2Ftiny=&etag=%22abc%22&name=UTF-8%27%27a%3B+b&Signature=x~y-z__"
    @hub.before = lambda do |request, socket|
      next if request.path.start_with?("/blobs/")
      next @hub.reply(socket, 307, "location" => "/api/resolve-cache#{request.path}#{query}") if first_step?(request)

      request.path = request.path.delete_prefix("/api/resolve-cache").delete_suffix(query)
      false
    end

    assert_equal FILES, contents(folder)
  end

  def test_a_compressed_file_with_a_weak_etag
    serve_compressed { _1 }

    assert_equal FILES, contents(folder)
  end

  def test_a_compressed_file_that_is_damaged_or_cut_off
    [->(body) { body.reverse }, ->(body) { body[0, 20] }].each do |damage|
      serve_compressed(&damage)

      assert_raises(Tf::UnavailableError, Tf::DataLossError) { folder }
      assert_empty Dir.children(cached("blobs"))
    end
  end

  def test_a_refusal_by_the_storage_names_the_storage
    storage = start_server
    storage.before = ->(_, socket) { storage.reply(socket, 403) }
    @hub.storage = storage.url

    assert_error(Tf::UnavailableError, /from #{storage.url}: HTTP 403/) { folder }
  end

  def test_a_404_from_another_host_does_not_mark_a_file_as_absent
    other = start_server
    other.before = ->(_, socket) { other.reply(socket, 404) }
    @hub.before = lambda do |request, socket|
      @hub.reply(socket, 302, "location" => other.url) if request.path.end_with?("modules.json")
    end

    assert_error(Tf::UnavailableError, /HTTP 404/) { folder }
    @hub.before = nil

    assert_equal FILES, contents(folder)
  end

  def test_a_rate_limit
    [[{"ratelimit" => '"resolvers";r=0;t=55'}, /in 55 seconds.*HF_TOKEN/],
     [{"retry-after" => "7"}, /in 7 seconds/], [{}, /429.*later/]].each do |headers, pattern|
      @hub.before = ->(_, socket) { @hub.reply(socket, 429, headers) }

      assert_error(Tf::UnavailableError, pattern) { folder }
    end
  end

  def test_a_partial_copy_is_completed_at_its_own_commit
    first = folder
    File.delete("#{first}/modules.json")
    @hub.publish(FILES.merge("model.safetensors" => "new"))

    assert_equal [first, FILES], [folder, contents(folder)]
  end

  def test_a_partial_copy_of_a_private_model_is_used_without_a_token
    File.delete("#{folder}/modules.json")
    @hub.before = ->(_, socket) { @hub.reply(socket, 401, "x-error-message" => "Invalid username or password.") }

    assert_output("", /without modules.json/) { folder }
  end

  def test_fibers_of_one_thread_wait_for_each_other
    output, errors, = run_ruby(<<~RUBY)
      require "tensorflow/hub"
      Thread.new { sleep 30; exit! }
      # The least of a scheduler: a fiber that sleeps gives way.
      scheduler = Class.new do
        %i[block io_wait kernel_sleep].each { |hook| define_method(hook) { |*| Fiber.yield } }
        def unblock(*) = nil
      end
      Fiber.set_scheduler(scheduler.new)
      disk = TensorFlow.const_get(:Hub)::Disk
      turn = 1
      fibers = [1, 2].map do |n|
        Fiber.new do
          sleep 0 until turn == n
          disk.locking("#{@home}/lock") { print n; turn += 1; sleep 0.5; print n }
        end
      end
      fibers.each(&:resume) while fibers.select!(&:alive?).then { fibers.any? }
    RUBY

    assert_equal "1122", output, errors
  end

  def test_a_trap_handler_can_wait_for_the_download_that_it_interrupts
    on_weights { false.tap { sleep 0.5 } }
    output, errors, = run_ruby(<<~RUBY, deadline: 30)
      require "tensorflow/hub"
      fetch = -> { puts TensorFlow.const_get(:Hub).folder("#{NAME}") }
      trap("USR1") { fetch.call }
      Thread.new do
        sleep 0.01 until File.exist?("#{cached("blobs/#{Digest::SHA256.hexdigest(WEIGHTS)}.incomplete")}")
        Process.kill("USR1", Process.pid)
      end
      fetch.call
    RUBY

    assert_equal [folder] * 2, output.lines(chomp: true), errors
    assert_equal FILES, contents(folder)
  end

  private

  def first_step?(request) = request.path.start_with?("/#{NAME}/")

  def serve_compressed
    text = FILES["config.json"]
    body = yield Zlib.gzip(text)
    headers = {"x-repo-commit" => @commit, "content-encoding" => "gzip",
               "etag" => %(W/"#{Digest::SHA1.hexdigest("blob #{text.size}\0#{text}")}")}
    @hub.before = lambda do |request, socket|
      @hub.reply(socket, 200, headers, body) if request.path.end_with?("main/config.json", "#{@commit}/config.json")
    end
  end
end
