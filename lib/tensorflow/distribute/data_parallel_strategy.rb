# frozen_string_literal: true

module TensorFlow
  module Distribute
    # Synchronous training: each worker computes the gradients of its share of every batch, all at
    # the same time. The weights, the optimizer and the metrics stay in this process.
    #
    # Make or compile a Keras model inside {#scope}, and then call `fit` as usual.
    class DataParallelStrategy
      include Dispatch::Support

      # The device name of each worker that gets a share.
      attr_reader :devices

      # Joins the cluster, with the options of {Cluster#join}. `cluster` is a {Cluster}, or a Hash
      # to make one from. The tasks of `job:` do the work.
      def initialize(cluster, job: "worker", trusted_network: false, timeout: 30)
        cluster = Cluster.new(cluster) unless cluster.is_a?(Cluster)
        @devices = cluster.devices(job).freeze
        cluster.join(trusted_network:, timeout:)
      end

      # The number of workers that share each batch.
      def num_replicas_in_sync = @devices.size

      # A Keras model that is made or compiled in the block trains on the workers. Returns what the
      # block returns.
      def scope(&) = Concurrency::FiberLocal.with(:tensorflow_strategy, self, &)

      # Shows the workers' devices.
      def inspect = "#<#{self.class} #{@devices}>"

      # Runs the block once for each worker. It gets that worker's rows, the fraction of the batch
      # that they are, and an Array for the layers' changes of state. It gives gradients,
      # predictions and losses, which this returns as those of the whole batch.
      #
      # @api private
      def spread(batch)
        updates = @devices.map { [] }
        results = split(batch).each_with_index.map do |(rows, fraction), worker|
          Tf.device(@devices[worker]) { yield(rows, fraction, updates[worker]) }
        end
        # Each worker's statistics would move the averages once more, so only the first one's count.
        updates.first.each(&:call)
        gradients, predictions, losses = results.transpose
        [sum_across(gradients), concat_across(predictions), sum_across(losses)]
      end

      private

      # Each worker's rows, and the fraction of the batch that they are.
      def split(batch)
        tensors = Dispatch::Composites.flatten(batch)
        rows = tensors.first.shape.first
        sizes = share_sizes(rows)
        pieces = tensors.map { |tensor| tensor ? Tf.split(tensor, sizes) : [nil] * sizes.size }
        pieces.transpose.zip(sizes).map do |share, size|
          [Dispatch::Structure.pack(batch, share), size.fdiv(rows)]
        end
      end

      # As even as can be. A short batch leaves some workers out.
      def share_sizes(rows)
        size, extra = rows.divmod(@devices.size)
        sizes = @devices.each_index.map { |worker| worker < extra ? size + 1 : size }
        sizes.select(&:positive?)
      end

      # A weight that has no gradient gets nil.
      def sum_across(lists) = lists.transpose.map { |parts| Tf.add_n(parts) if parts.all? }

      def concat_across(structures)
        lists = structures.map { |structure| Dispatch::Composites.flatten(structure) }
        lists.transpose.map { |parts| Tf.concat(parts, 0) }
      end
    end
  end
end
