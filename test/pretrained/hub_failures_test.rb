# frozen_string_literal: true

require "test_helper"
require "timeout"
require_relative "../support/hub_setup"

class HubFailuresTest < Minitest::Test
  include HubSetup

  def test_bad_bodies_leave_no_file
    [[WEIGHTS[0, 500], Tf::UnavailableError, /cut off after 500 of 100000/],
     [WEIGHTS.reverse, Tf::DataLossError, /hash is wrong/],
     [WEIGHTS * 2, Tf::DataLossError, /longer/]].each do |body, type, pattern|
      on_weights { @hub.reply(_1, 200, {"content-length" => [body.size, WEIGHTS.size].max}, body) }

      assert_error(type, pattern) { folder }
      assert_no_weights
    end
    assert_recovers
  end

  def test_a_failed_update_leaves_the_earlier_commit_in_use
    @hub.publish(FILES.merge("model.safetensors" => "old"))
    first = folder
    @hub.publish(FILES)
    on_weights { @hub.reply(_1, 500) }

    assert_error(Tf::UnavailableError, /HTTP 500/) { Hub.update(NAME) }
    assert_equal first, folder
  end

  def test_timeouts
    stall
    assert_raises(Timeout::Error) { Timeout.timeout(0.3) { folder } }
    assert_no_weights
    ENV["HF_HUB_DOWNLOAD_TIMEOUT"] = "1"

    assert_error(Tf::UnavailableError, /ReadTimeout/) { folder }
    assert_recovers
  end

  def test_a_kill
    stall
    pid = spawn(RbConfig.ruby, "#{ROOT}/exe/tensorflow-ruby", "fetch", NAME)
    draft = cached("blobs/#{Digest::SHA256.hexdigest(WEIGHTS)}.incomplete")
    begin
      Timeout.timeout(60) { sleep 0.01 until File.size?(draft) }
    ensure
      Process.kill(:KILL, pid)
      Process.wait(pid)
    end

    assert_recovers
    refute_path_exists draft
  end

  def test_concurrent_downloads_fetch_a_file_once
    on_weights { sleep(0.1).then { false } }

    assert_equal [FILES] * 4, Array.new(4) { Thread.new { contents(folder) } }.map(&:value)
    assert_equal(1, @hub.requests.count { weights?(_1) })
  end

  def test_a_full_disk
    linux_only
    open = File.method(:open)
    weights = "#{Digest::SHA256.hexdigest(WEIGHTS)}.incomplete"
    full = lambda do |path, *rest, **options, &block|
      open.call(path.end_with?(weights) ? "/dev/full" : path, *rest, **options, &block)
    end

    stubbing(File, :open, full) { assert_error(Tf::ResourceExhaustedError, /disk is full/) { folder } }
    assert_recovers
  end

  def test_wrong_names_and_revisions
    ["../x", "a/b/c", "/a", "a--b", "a/b\n", "", "\xFF", nil].each do |name|
      assert_error(Tf::InvalidArgumentError, /no name of a model/) { Hub.folder(name) }
    end
    ["../x", "/x", "a\0", "", 1].each { |bad| assert_error(Tf::InvalidArgumentError, /tag/) { folder(revision: bad) } }
    assert_empty @hub.requests
    assert_error(Tf::NotFoundError, /spelling.*private.*HF_TOKEN/) { Hub.folder("acme/tyni") }
    assert_error(Tf::NotFoundError, /no revision v9/) { folder(revision: "v9") }
    assert_empty Dir.children(@home)
  end

  def test_refusals_and_invalid_answers
    [[403, {"x-error-code" => "GatedRepo"}, Tf::PermissionDeniedError, /gated.*HF_TOKEN/],
     [401, {"x-error-message" => "Invalid credentials in Authorization header"}, Tf::UnauthenticatedError, /token/],
     [404, {}, Tf::NotFoundError, /spelling/],
     [302, {"location" => "/again"}, Tf::UnavailableError, /too many redirects/],
     [302, {}, Tf::UnavailableError, /redirect to no address/],
     [200, {"x-repo-commit" => "../x", "etag" => "a" * 40}, Tf::UnavailableError, /no valid commit/],
     [200, {"x-repo-commit" => @commit, "etag" => "../x"}, Tf::UnavailableError, /no hash/],
     [200, {"x-repo-commit" => "a" * 40}, Tf::UnavailableError, /when asked for/]].each do |status, headers, *error|
      @hub.before = ->(_, socket) { @hub.reply(socket, status, headers) }

      assert_error(*error) { folder(revision: @commit) }
    end
    assert_empty Dir.children(@home)
  end

  def test_a_server_that_hangs_up
    @hub.before = ->(*) { true }

    assert_error(Tf::UnavailableError, /acme.tiny from #{@hub.url}.*network/) { folder }
  end

  def test_pickles_and_files_outside_the_model_are_refused
    index = "model.safetensors.index.json"
    [[{"pytorch_model.bin" => "x"}, Tf::UnimplementedError, /only as pytorch_model.bin/],
     [{}, Tf::NotFoundError, /no model.safetensors/],
     [{index => '{"weight_map": {"w": "../x.safetensors"}}'}, Tf::DataLossError, /no safetensors file/],
     [{index => '{"weight_map": {"w": "x.bin"}}'}, Tf::DataLossError, /no safetensors file/],
     [{index => "{"}, Tf::DataLossError, /not valid JSON/],
     [FILES.merge("modules.json" => '[{"path": "../x"}]'), Tf::DataLossError, /no folder/]].each do |files, *error|
      @hub.publish({"config.json" => "{}", **files})

      assert_error(*error) { folder }
    end
    assert_empty @hub.requests.select { _1.verb == "GET" }.map(&:path).grep(/\.bin|\.\./)
  end

  private

  def stall = on_weights { @hub.reply(_1, 200, {"content-length" => WEIGHTS.size}, WEIGHTS[0, 500]) && sleep }

  def assert_no_weights
    assert_empty Dir.glob("**/*", base: cached).grep(/safetensors|incomplete|\h{64}|main/)
  end

  def assert_recovers
    @hub.before = nil

    assert_equal FILES, contents(folder)
  end
end
