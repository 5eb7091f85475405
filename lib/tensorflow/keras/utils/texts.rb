# frozen_string_literal: true

module TensorFlow
  module Keras
    # Texts.
    module Utils
      class << self
        # Batches of `[texts, labels]` from a folder that has a folder of .txt files for each class.
        # A file is UTF-8, or UTF-16 with a byte order mark. `max_length:` counts characters.
        #
        # It gives a {DirectoryDataset}, or two for `subset: :both`. The other options are those of
        # {image_dataset_from_directory}.
        #
        # @example
        #   Tf::IO.write_file("reviews/bad/1.txt", "Dull.")
        #   Tf::IO.write_file("reviews/good/1.txt", "Lovely!")
        #   options = {shuffle: false, verbose: false}
        #   Tf::Keras::Utils.text_dataset_from_directory("reviews", **options).first
        #   # => [["Dull.", "Lovely!"], [0, 1]]
        def text_dataset_from_directory(directory, labels: "inferred", label_mode: "int",
                                        class_names: nil, batch_size: 32, max_length: nil,
                                        shuffle: true, seed: nil, validation_split: nil,
                                        subset: nil, follow_links: false, verbose: true)
          reader = TextFiles.new(max_length)
          folder = Folder.new(directory, TextFiles::EXTENSIONS, follow_links)
          files = LabelledFiles.new(folder, labels:, label_mode:, class_names:, verbose:)
          files.datasets(reader, batch_size:, shuffle:, seed:, validation_split:, subset:)
        end
      end
    end
  end
end
