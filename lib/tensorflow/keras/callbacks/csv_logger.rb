# frozen_string_literal: true

require_relative "csv_file"

module TensorFlow
  module Keras
    module Callbacks
      # Writes a row of figures to a CSV file after each epoch. It needs the `csv` gem, which from
      # Ruby 3.4 on must be in a Gemfile.
      #
      # @example
      #   model = Tf::Keras::Sequential.new([Tf::Keras::Layers::Dense.new(1)]).compile(loss: :mse)
      #   logger = Tf::Keras::Callbacks::CSVLogger.new("log.csv")
      #   model.fit([[0]], [0], callbacks: [logger], verbose: 0)
      #   File.readlines("log.csv", chomp: true) # => ["epoch,loss,val_loss", "0,0.0,NA"]
      class CSVLogger < Callback
        include Configurable
        extend Constructible

        Declaration.write(self) do
          one_character = lambda do |value, check|
            fits = value.is_a?(String) && value.match?(/\A[^"\r\n]\z/)
            fits ? value : check.refuse(value, "one character, and no quote or line break")
          end
          settings filename: ->(value, _check) { Files::Paths.full(value) },
                   separator: one_character, append: :flag
        end

        def initialize(filename, separator: ",", append: false, **options)
          super()
          State.configure(self, {filename:, separator:, append:, **options})
          CSVFile.load_library
        end

        # The file's absolute path.
        def filename = State.of(self)[:filename]

        # The character between two columns.
        def separator = State.of(self)[:separator]

        # Whether it adds to a file that exists, under the columns of that, and does not empty it.
        def append = State.of(self)[:append]

        # Makes or empties the file, so that a bad path raises before any training.
        def on_train_begin(_logs)
          State.of(self).extras[:file] = CSVFile.new(filename, separator).tap do |file|
            append ? file.resume : file.clear
          end
        end

        # Writes the row. A figure that the epoch lacks is `NA`.
        def on_epoch_end(epoch, logs)
          figures = logs.to_h.transform_keys(&:to_s)
          names = figures.keys.sort
          # A later epoch may be validated although this one was not.
          names += names.map { |name| "val_#{name}" } if names.none?(/\Aval_/)
          file = State.of(self).extras.fetch(:file)
          file.start(["epoch"] | names) unless file.started?
          file.add({**figures, "epoch" => epoch})
        end
      end
    end
  end
end
