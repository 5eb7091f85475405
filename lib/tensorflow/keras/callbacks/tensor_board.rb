# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # Writes each epoch's figures for `tensorboard --logdir LOG_DIR`, as the runs train and validation.
      class TensorBoard < Callback
        include Dispatch::Support

        def initialize(directory = "logs", log_dir: directory)
          super()
          @log_dir = File.expand_path(log_dir)
          @writers = {}
        end

        def on_epoch_end(epoch, logs)
          figures = {**logs, "learning_rate" => model.optimizer.learning_rate.to_f}
          figures.each { |name, value| write(name.to_s, value, epoch) if value.is_a?(Numeric) }
          @writers.each_value { |writer| op(:FlushSummaryWriter, writer) }
        end

        def on_train_end(_logs) = @writers.each_value { |writer| op(:CloseSummaryWriter, writer) }.clear

        private

        def write(name, value, epoch)
          run = name.start_with?("val_") ? "validation" : "train"
          op(:WriteScalarSummary, writer(run), epoch, "epoch_#{name.delete_prefix("val_")}", tensor(value, :double))
        end

        def writer(run)
          @writers[run] ||= op(:SummaryWriter, shared_name: "#{object_id}#{run}").tap do |writer|
            op(:CreateSummaryFileWriter, writer, File.join(@log_dir, run), 100, 60_000, ".v2")
          end
        end
      end
    end
  end
end
