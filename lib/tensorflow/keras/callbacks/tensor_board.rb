# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # Writes each epoch's figures for `tensorboard --logdir LOG_DIR`, as the runs train and
      # validation.
      class TensorBoard < Callback
        MAX_QUEUED_EVENTS = 100
        FLUSH_MILLISECONDS = 60_000
        private_constant :MAX_QUEUED_EVENTS, :FLUSH_MILLISECONDS

        # The folder goes by position, or as `log_dir:`.
        def initialize(directory = "logs", log_dir: directory)
          super()
          @log_dir = File.expand_path(log_dir)
          @writers = {}
        end

        # Writes the logs and the learning rate.
        def on_epoch_end(epoch, logs)
          figures = {**logs, "learning_rate" => model.optimizer.learning_rate.to_f}
          figures.each { |name, value| write(name.to_s, value, epoch) if value.is_a?(Numeric) }
          @writers.each_value { |writer| Backend.op(:FlushSummaryWriter, writer) }
        end

        # Closes its files.
        def on_train_end(_logs)
          @writers.each_value { |writer| Backend.op(:CloseSummaryWriter, writer) }
          @writers.clear
        end

        private

        def write(name, value, epoch)
          run = name.start_with?("val_") ? "validation" : "train"
          writer = @writers[run] ||= open_writer(run)
          tag = "epoch_#{name.delete_prefix("val_")}"
          Backend.op(:WriteScalarSummary, writer, epoch, tag, Backend.tensor(value, :double))
        end

        def open_writer(run)
          writer = Backend.op(:SummaryWriter, shared_name: "#{object_id}#{run}")
          Backend.op(:CreateSummaryFileWriter, writer, File.join(@log_dir, run),
                     MAX_QUEUED_EVENTS, FLUSH_MILLISECONDS, ".v2")
          writer
        end
      end
    end
  end
end
