# frozen_string_literal: true

require "digest"
require "socket"

# A server that answers as the Hugging Face hub does, for one model.
class LocalHub
  Request = Struct.new(:verb, :path, :headers)

  # `before` gets each request and its socket, and returns true if it has answered.
  attr_accessor :before, :storage
  attr_reader :requests

  def initialize(name)
    @name = name
    @commits = {}
    @blobs = {}
    @requests = []
    @threads = []
    @server = TCPServer.new("127.0.0.1", 0)
    @port = @server.addr[1]
    @listener = Thread.new { loop { @threads << Thread.new(@server.accept) { serve(_1) } } }
  end

  def url = "http://127.0.0.1:#{@port}"

  # Returns the commit.
  def publish(files, as: "main")
    commit = Digest::SHA1.hexdigest(Marshal.dump(files))
    @commits[as] = @commits[commit] = [commit, files]
    files.each { |file, body| @blobs[digest(file, body)] = body }
    commit
  end

  def stop
    @listener.kill.join
    @threads.each { _1.kill.join }
    @server.close
  end

  def reply(socket, status, headers = {}, body = "")
    lines = {"content-length" => body.bytesize, **headers}.map { |key, value| "#{key}: #{value}\r\n" }
    socket.write("HTTP/1.1 #{status} Status\r\n#{lines.join}\r\n", body)
    true
  end

  private

  def large?(file) = file.end_with?(".safetensors")

  def digest(file, body)
    large?(file) ? Digest::SHA256.hexdigest(body) : Digest::SHA1.hexdigest("blob #{body.bytesize}\0#{body}")
  end

  def serve(socket)
    first, *lines = socket.gets("\r\n\r\n")&.split("\r\n")
    return unless first

    headers = lines.to_h { _1.split(": ", 2) }.transform_keys(&:downcase)
    @requests << (request = Request.new(*first.split.first(2), headers))
    before&.call(request, socket) || answer(socket, request.path.sub(%r{\Ahttp://[^/]+}, ""))
  rescue Errno::EPIPE, Errno::ECONNRESET
    nil # The client left.
  ensure
    socket.close
  end

  def answer(socket, path)
    return reply(socket, 200, {}, @blobs.fetch(File.basename(path))) if path.start_with?("/blobs/")
    return reply(socket, 401, "x-error-code" => "RepoNotFound") unless path.start_with?("/#{@name}/resolve/")

    revision, file = path.split("/", 6).last(2).map { URI.decode_www_form_component(_1) }
    commit, files = @commits[revision]
    return reply(socket, 404, "x-error-code" => "RevisionNotFound") unless commit
    return reply(socket, 404, "x-error-code" => "EntryNotFound", "x-repo-commit" => commit) unless files[file]

    redirect(socket, commit, file, files[file])
  end

  def redirect(socket, commit, file, body)
    etag = digest(file, body)
    headers = {"x-repo-commit" => commit, "x-linked-etag" => %("#{etag}"), "location" => "/blobs/#{etag}"}
    headers.update("x-linked-size" => body.bytesize, "location" => "#{storage || url}/blobs/#{etag}") if large?(file)
    reply(socket, large?(file) ? 302 : 307, headers)
  end
end
