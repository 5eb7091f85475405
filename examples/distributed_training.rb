# frozen_string_literal: true

# Starts two workers on this machine, trains a digit classifier on them, and stops them.
# Workers listen on every interface with no authentication, so this asks you to say that the network is trusted.

require "socket"
require "tensorflow"
require_relative "digits_data"

unless ARGV == ["--trusted-network"]
  abort "Usage: ruby #{$PROGRAM_NAME} --trusted-network (docs/distributed.md says why)"
end

free_ports = Array.new(2) { TCPServer.new("127.0.0.1", 0) }
addresses = free_ports.map { |server| server.local_address.inspect_sockaddr }
free_ports.each(&:close)
command = [RbConfig.ruby, "-I#{__dir__}/../lib", "#{__dir__}/../exe/tensorflow-ruby", "worker", "--trusted-network"]
workers = addresses.each_index.map { |task| spawn(*command, "--workers", addresses.join(","), "--task", task.to_s) }

begin
  Tf::Random.set_seed(1)
  (images, labels), held_out = DigitsData.load
  strategy = Tf::Distribute::DataParallelStrategy.new({worker: addresses}, trusted_network: true)
  model = strategy.scope do
    Tf::Keras::Sequential.new([Tf::Keras::Layers::Dense.new(64, activation: :relu),
                               Tf::Keras::Layers::Dense.new(10, activation: :softmax)])
  end
  optimizer = Tf::Keras::Optimizers::Adam.new(0.01)
  model.compile(optimizer:, loss: :sparse_categorical_crossentropy, metrics: [:accuracy])
  model.fit(images, labels, batch_size: 64, epochs: 10)

  _, accuracy = model.evaluate(*held_out, verbose: 0)
  puts format("Held-out accuracy: %.1f%%", accuracy * 100)
  abort "That is below 93%." if accuracy < 0.93
ensure
  workers.each { |pid| Process.kill(:TERM, pid) && Process.wait(pid) }
end
