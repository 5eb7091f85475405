# frozen_string_literal: true

require "tensorflow/hub"
require_relative "local_hub"

# A published model on a local server, and an environment that knows no other hub or cache.
module HubSetup
  Hub = Tf.const_get(:Hub)
  NAME = "acme/tiny"
  WEIGHTS = Random.new(1).bytes(100_000).freeze
  FILES = {"config.json" => '{"model_type": "bert"}', "model.safetensors" => WEIGHTS, "tokenizer.json" => "{}",
           "modules.json" => '[{"path": ""}, {"path": "1_Pooling"}, {"path": "2_Normalize"}]',
           "1_Pooling/config.json" => '{"mean": true}'}.freeze

  def setup
    @environment = ENV.to_h
    @home = Dir.mktmpdir("hub")
    @servers = []
    @hub = start_server
    @commit = @hub.publish(FILES.merge("modeling.py" => "code", "pytorch_model.bin" => "pickle"))
    ENV.delete_if { |name, _| name.match?(/\A(HF_|HUGGING|TRANSFORMERS_)|_proxy\z/i) }
    ENV.update("HF_HOME" => @home, "HF_ENDPOINT" => @hub.url)
  end

  def teardown
    ENV.replace(@environment)
    @servers.each(&:stop)
    FileUtils.rm_rf(@home)
  end

  private

  def start_server = LocalHub.new(NAME).tap { @servers << _1 }
  def folder(...) = Hub.folder(NAME, ...)
  def cached(path = "") = "#{@home}/hub/models--acme--tiny/#{path}"
  def weights?(request) = request.path.end_with?(Digest::SHA256.hexdigest(WEIGHTS))
  def on_weights = @hub.before = ->(request, socket) { yield socket if weights?(request) }

  def contents(folder)
    files = Dir.glob("**/*", base: folder).reject { File.directory?("#{folder}/#{_1}") }
    files.to_h { [_1, File.binread("#{folder}/#{_1}")] }
  end

  def assert_error(type, pattern, &) = assert_raises(type, &).tap { assert_match pattern, _1.message }
end
