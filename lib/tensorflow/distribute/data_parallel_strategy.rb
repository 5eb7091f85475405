# frozen_string_literal: true

module TensorFlow
  module Distribute
    # Synchronous training: each worker computes the gradients of its share of every batch, all at the same time.
    # The weights, the optimizer and the metrics stay in this process.
    class DataParallelStrategy
      include Dispatch::Support

      attr_reader :devices

      # Joins the cluster, with the options of Cluster#join.
      def initialize(cluster, job: "worker", trusted_network: false, timeout: 30)
        cluster = Cluster.new(cluster) unless cluster.is_a?(Cluster)
        @devices = cluster.devices(job).freeze
        cluster.join(trusted_network:, timeout:)
      end

      def num_replicas_in_sync = @devices.size

      # A Keras model that is made or compiled in the block trains on the workers.
      def scope
        outer = Thread.current[:tensorflow_strategy]
        Thread.current[:tensorflow_strategy] = self
        yield
      ensure
        Thread.current[:tensorflow_strategy] = outer
      end

      def inspect = "#<#{self.class} #{@devices}>"

      # @api private
      # The block takes some rows, the part of the batch that they are, and an Array for the layers' changes of state.
      # It gives gradients, predictions and losses, which come back here as those of the whole batch.
      def spread(batch)
        updates = @devices.map { [] }
        results = shares(batch).zip(@devices, updates).map do |(rows, share), device, own_updates|
          Tf.device(device) { yield(rows, share, own_updates) }
        end
        # Each worker's statistics would move the averages once more, so the first one's stand for all.
        updates.first.each(&:call)
        gradients, predictions, losses = results.transpose
        [total(gradients), predictions.map { Dispatch::Structure.flatten(_1) }.transpose.map { Tf.concat(_1, 0) }, total(losses)]
      end

      private

      # A short batch may leave some workers out.
      def shares(batch)
        count = Dispatch::Structure.flatten(batch).first.shape.first
        replicas = @devices.size
        sizes = Array.new(replicas) { |index| (count + replicas - 1 - index) / replicas }.select(&:positive?)
        pieces = Dispatch::Structure.flatten(batch).map { |x| x ? Tf.split(x, sizes) : [nil] * sizes.size }
        pieces.transpose.zip(sizes).map { |tensors, size| [Dispatch::Structure.pack(batch, tensors), size.fdiv(count)] }
      end

      def total(lists) = lists.transpose.map { |parts| Tf.add_n(parts) if parts.all? }
    end
  end
end
