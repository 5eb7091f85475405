# frozen_string_literal: true

module TensorFlow
  module Pretrained
    module Photos
      # The photos in a folder that has a folder for each label, as data for `fit`.
      class LabelledFolder
        include Dispatch::Support

        # Keras finds the files, and checks the header of each.
        def initialize(folder, labels)
          found = Keras::Utils.image_dataset_from_directory(folder, shuffle: false, verbose: false)
          root = Files::Paths.full(folder)
          numbers = found.class_names.to_h { |name| [name, number_of(name, labels, root)] }
          @examples = found.file_paths.map do |path|
            [path, numbers.fetch(numbers.keys.find { path.start_with?(File.join(root, _1, "")) })]
          end
        end

        # The block gives the floats of one path. Only the paths are shuffled, anew in each pass.
        def dataset(size, batch_size:, shuffle:, seed:)
          check(batch_size, seed)
          random = ::Random.new(seed || Random.uniform([], maxval: 2**30, dtype: :int32).value)
          specs = [TensorSpec.new([*size, 3], :float), TensorSpec.new([], :int32)]
          photos = Data::Dataset.from_enumerable(output_signature: specs) do
            examples = shuffle ? @examples.shuffle(random:) : @examples
            examples.lazy.map { |path, number| [yield(path), number] }
          end
          photos.batch(batch_size)
        end

        private

        def check(batch_size, seed)
          unless batch_size.is_a?(Integer) && batch_size.positive?
            invalid!("batch_size: must be a positive Integer, got #{brief(batch_size)}")
          end
          return if seed in Integer | nil

          invalid!("seed: must be an Integer or nil, got #{brief(seed)}")
        end

        def number_of(name, labels, root)
          labels.index(name) ||
            invalid!("the folder #{name.inspect} in #{root} is none of the labels #{brief(labels)}")
        end
      end
    end
  end
end
