# frozen_string_literal: true

require "test_helper"
require_relative "../support/hub_setup"

class HubTest < Minitest::Test
  include HubSetup

  def test_it_fetches_the_needed_files_into_pythons_layout
    assert_silent { assert_equal cached("snapshots/#{@commit}"), folder }
    assert_equal FILES, contents(folder)
    assert_equal @commit, File.read(cached("refs/main"))
    assert_match %r{\A(\.\./){3}blobs/\h{40}\z}, File.readlink("#{folder}/1_Pooling/config.json")
    assert_path_exists cached(".no_exist/#{@commit}/2_Normalize/config.json")
    assert_path_exists "#{@home}/hub/.locks/models--acme--tiny/#{Digest::SHA256.hexdigest(WEIGHTS)}.lock"
  end

  def test_a_cached_model_needs_no_request_and_no_write
    first = folder
    @hub.requests.clear
    stubbing(Hub::Disk, :writing, ->(path) { flunk "wrote #{path}" }) do
      assert_equal [first, first], [folder, folder(revision: @commit)]
      assert_empty @hub.requests
      assert_equal first, Hub.update(NAME)
    end
  end

  def test_update_takes_a_newer_commit_and_repairs_files
    first = folder
    commit = @hub.publish(FILES.merge("tokenizer.json" => "[]"))

    assert_equal first, folder
    assert_equal [cached("snapshots/#{commit}")] * 2, [Hub.update(NAME), folder]
    assert_equal(1, @hub.requests.count { weights?(_1) })
    File.binwrite("#{folder}/model.safetensors", WEIGHTS.reverse)

    assert_equal WEIGHTS, contents(Hub.update(NAME))["model.safetensors"]
  end

  def test_files_come_from_one_commit_while_the_branch_moves
    assert_equal FILES, contents(folder { @hub.publish(FILES.merge("model.safetensors" => "new")) })
  end

  def test_revisions_and_shards
    files = {"config.json" => "{}", "a.safetensors" => "a", "b c.safetensors" => "b",
             "model.safetensors.index.json" => '{"weight_map": {"x": "a.safetensors", "y": "b c.safetensors"}}'}
    commit = @hub.publish(files, as: "refs/pr/1")

    assert_equal files, contents(folder(revision: "refs/pr/1"))
    assert_equal commit, File.read(cached("refs/refs/pr/1"))
    ENV["HF_HUB_OFFLINE"] = "1"

    assert_silent { assert_equal files, contents(folder(revision: commit)) }
  end

  def test_the_block_can_refuse_before_the_weights
    refusing = -> { assert_error(RuntimeError, /bert/) { folder { raise _1["model_type"] } } }
    refusing.call

    assert_empty @hub.requests.map(&:path).grep(/safetensors/)
    folder
    refusing.call
  end

  def test_offline
    ENV["HF_HUB_OFFLINE"] = "true"

    assert_error(Tf::NotFoundError, /HF_HUB_OFFLINE.*does not have acme.tiny/) { folder }
    assert_error(Tf::NotFoundError, /fetch acme.tiny --revision v1`/) { folder(revision: "v1") }
    assert_empty @hub.requests
  end

  def test_a_partial_copy_from_python_is_completed_or_used_with_a_warning
    File.delete("#{folder}/modules.json")
    @hub.before = ->(_, socket) { @hub.reply(socket, 503) }

    assert_output("", /without modules.json/) { folder }
    @hub.before = nil

    assert_equal FILES, contents(folder)
  end

  def test_pythons_list_of_files_tells_what_a_copy_lacks
    folder
    FileUtils.rm_r(cached(".no_exist"))
    FileUtils.mkdir(cached("trees"))
    File.write(cached("trees/#{@commit}.json"), JSON.generate(format_version: 1, files: FILES.transform_values { {} }))
    ENV["HF_HUB_OFFLINE"] = "1"

    assert_silent { File.delete("#{folder}/modules.json") }
    assert_error(Tf::NotFoundError, /lacks modules.json/) { folder }
  end

  def test_the_place_of_the_cache
    ENV.update("HF_HOME" => nil, "XDG_CACHE_HOME" => @home)

    assert_includes folder, "#{@home}/huggingface/hub/models--"
    ENV["HF_HUB_CACHE"] = "$XDG_CACHE_HOME/é [x]"

    assert_includes folder.b, "#{@home}/é [x]/models--".b
  end

  def test_the_token_goes_only_to_the_hub
    storage = start_server.tap { _1.publish(FILES) }
    @hub.storage = storage.url
    File.write("#{@home}/token", "stored\n")
    folder

    assert_equal ["Bearer stored"], @hub.requests.map { _1.headers["authorization"] }.uniq
    assert_equal([nil], storage.requests.map { _1.headers["authorization"] })
    ENV["HF_TOKEN"] = "secret"
    @hub.before = ->(request, socket) { socket.write("#{request.headers["authorization"]}\r\n") }

    refute_includes assert_error(Tf::UnavailableError, /Bearer \[token/) { Hub.update(NAME) }.full_message, "secret"
  end

  def test_a_renamed_model
    @hub.before = lambda do |request, socket|
      @hub.reply(socket, 307, "location" => request.path.sub("old", NAME)) if request.path.start_with?("/old/")
    end

    assert_equal FILES, contents(Hub.folder("old"))
  end

  def test_a_proxy
    proxy = start_server.tap { _1.publish(FILES) }
    ENV["http_proxy"] = proxy.url.sub("//", "//me:p%40ss@")

    assert_equal FILES, contents(folder)
    assert_empty @hub.requests
    assert_equal "Basic #{["me:p@ss"].pack("m0")}", proxy.requests.first.headers["proxy-authorization"]
    ENV["no_proxy"] = "example.com, 127.0.0.1"

    assert_equal @commit, File.basename(Hub.update(NAME))
  end

  def test_progress_is_one_line_in_a_log_and_a_count_on_a_terminal
    @hub.publish(FILES.merge("model.safetensors" => "x" * 10_000_000))

    assert_output("", "Fetching model.safetensors of acme/tiny (10 MB)\n") { folder }
    FileUtils.rm_r(cached)

    assert_output("", /MB\)\n(\r  \d+%){1,100}\r  100%\n\z/) { stubbing($stderr, :tty?, -> { true }) { folder } }
  end

  def test_the_command_loads_no_tensorflow
    commit = @hub.publish(FILES, as: "v1")
    output, errors, = run_ruby(<<~RUBY)
      require "tensorflow/cli"
      [%w[fetch #{NAME} --revision v1], %w[fetch]].each { p TensorFlow.const_get(:CLI).run(_1) }
      p $LOADED_FEATURES.grep(/tensorflow_ruby/)
    RUBY

    assert_equal [cached("snapshots/#{commit}"), "true", "false", "[]"], output.lines(chomp: true)
    assert_match(/\AUsage: tensorflow-ruby fetch/, errors)
  end
end
