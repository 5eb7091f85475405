# frozen_string_literal: true

# Starts two workers on this machine, trains a digit classifier on them, and stops them.
# Workers listen on every interface with no authentication, so this asks you to say that the network is trusted.

require "socket"
require "tensorflow"
require_relative "digits_data"

abort "Usage: ruby #{$PROGRAM_NAME} --trusted-network (docs/distributed.md says why)" unless ARGV == ["--trusted-network"]

addresses = Array.new(2) { TCPServer.new("127.0.0.1", 0) }.map { |free| free.local_address.inspect_sockaddr.tap { free.close } }
command = [RbConfig.ruby, "-I#{__dir__}/../lib", "#{__dir__}/../exe/tensorflow-ruby", "worker", "--trusted-network"]
workers = addresses.each_index.map { |task| spawn(*command, "--workers", addresses.join(","), "--task", task.to_s) }

begin
  Tf::Random.set_seed(1)
  (images, labels), held_out = DigitsData.load
  strategy = Tf::Distribute::DataParallelStrategy.new({worker: addresses}, trusted_network: true)
  layers = Tf::Keras::Layers
  model = strategy.scope { Tf::Keras::Sequential.new([layers::Dense.new(64, activation: :relu), layers::Dense.new(10, activation: :softmax)]) }
  model.compile(optimizer: Tf::Keras::Optimizers::Adam.new(0.01), loss: :sparse_categorical_crossentropy, metrics: [:accuracy])
  model.fit(images, labels, batch_size: 64, epochs: 10)

  _, accuracy = model.evaluate(*held_out, verbose: 0)
  puts format("Held-out accuracy: %.1f%%", accuracy * 100)
  abort "That is below 93%." if accuracy < 0.93
ensure
  workers.each { |pid| Process.kill(:TERM, pid) && Process.wait(pid) }
end
