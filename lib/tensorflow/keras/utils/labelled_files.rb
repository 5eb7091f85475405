# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # Labels, shuffles, splits and batches the files of a Folder. A reader, PhotoFiles or
      # TextFiles, turns them into tensors.
      class LabelledFiles
        include Dispatch::Support

        BATCHES_AHEAD = 2

        def initialize(folder, labels:, label_mode:, class_names:, verbose:)
          @folder = folder
          @verbose = verbose
          @mode = option(label_mode, "label_mode", "int", "categorical", "binary") if label_mode
          @mode = nil if labels.nil?
          list(@mode && labels, class_names)
          invalid!("found no files to read in #{folder.root}") if @paths.empty?
          check_labels if @mode
          report("Found #{@paths.size} files#{" belonging to #{@names.size} classes" if @mode}.")
        end

        # One dataset, or two for the subset "both".
        def datasets(reader, batch_size:, shuffle:, seed:, validation_split:, subset:)
          subset &&= option(subset, "subset", "training", "validation", "both")
          check_split(validation_split, subset, shuffle && seed.nil?)
          warn_of_overlap(subset) if seed && !shuffle
          places = shuffle ? Arguments.shuffled_places(@paths.size, seed) : [*0...@paths.size]
          build = ->(chosen, mixed) { dataset(reader, chosen, batch_size, mixed, seed) }
          return build.call(places, shuffle) unless subset

          parts = split(places, validation_split)
          return build.call(part(parts, subset), shuffle) unless subset == "both"

          [build.call(part(parts, "training"), shuffle),
           build.call(part(parts, "validation"), false)]
        end

        private

        def list(labels, class_names)
          if labels in String | Symbol
            option(labels, "labels", "inferred")
            list_classes(class_names)
          else
            invalid!("class_names: needs inferred labels") if class_names
            @paths = @folder.files
            take_labels(labels) if labels
          end
          @folder.warn_of_skipped
        end

        def list_classes(class_names)
          classes = @folder.classes(class_names)
          @names = classes.keys
          @paths = classes.values.flatten
          @labels = classes.values.flat_map.with_index { |paths, number| [number] * paths.size }
          empty = @names.select { |name| classes[name].empty? }
          warn "tensorflow: the classes #{empty} in #{@folder.root} have no files" if empty.any?
        end

        def take_labels(labels)
          @labels = labels.is_a?(Tensor) ? labels.value : labels
          unless @labels.is_a?(Array) && @labels.all?(Integer)
            invalid!("labels must be :inferred, nil or an Array of Integers")
          end
          if @labels.size != @paths.size
            invalid!("got #{@labels.size} labels for #{@paths.size} files")
          end
          @names = @labels.uniq.sort.map(&:to_s)
        end

        def check_labels
          if @mode == "binary" && @names.size != 2
            invalid!("binary labels need 2 classes, got #{@names}")
          end
          return if @mode == "int" || @labels.all?(0...@names.size)

          invalid!("#{@mode} labels of #{@names.size} classes must be in 0...#{@names.size}")
        end

        def check_split(share, subset, unseeded)
          invalid!("validation_split: and subset: go together") if share.nil? != subset.nil?
          return unless share

          unless share.is_a?(Numeric) && share.real? && share > 0 && share < 1
            invalid!("validation_split must be between 0 and 1, got #{brief(share)}")
          end
          invalid!("a shuffled split needs seed:, so that its subsets never overlap") if unseeded
        end

        # A seed that does nothing here suggests that the other subset was shuffled by it.
        def warn_of_overlap(subset)
          return unless subset in "training" | "validation"

          warn "tensorflow: shuffle: false ignores seed:, so this #{subset} subset overlaps the " \
               "other one if that was shuffled. subset: :both gives two that never overlap, " \
               "and leaves the validation files in the order of file_paths."
        end

        def split(places, share)
          held_out = (share * places.size).to_i
          kept = places.size - held_out
          {"training" => places.first(kept), "validation" => places.last(held_out)}
        end

        def part(parts, subset)
          places = parts[subset]
          invalid!("validation_split leaves no files for #{subset}") if places.empty?
          report("Using #{places.size} files for #{subset}.")
          places
        end

        # Only paths are shuffled, so a buffer of all of them is small.
        def dataset(reader, places, batch_size, shuffle, seed)
          paths = places.map { |place| @paths[place] }
          labels = places.map { |place| @mode ? @labels[place] : 0 }
          rows = Dispatch::Scope.eagerly do
            Data::Dataset.from_tensor_slices(reader.columns(paths), tensor(labels, :int32))
          end
          rows = rows.shuffle(paths.size, seed:) if shuffle
          rows = rows.map(num_parallel_calls: Data::AUTOTUNE) do |file, label|
            @mode ? [reader.read(file), encoded(label)] : reader.read(file)
          end
          rows = rows.batch(batch_size) if batch_size
          DirectoryDataset.new(rows.prefetch(BATCHES_AHEAD).engine, @names.dup, paths)
        end

        def encoded(label)
          case @mode
          when "binary" then Tf.expand_dims(cast_to(label, :float), -1)
          when "categorical" then Tf.one_hot(label, @names.size)
          else label
          end
        end

        def report(line) = (puts line if @verbose && @verbose != 0)
      end
      private_constant :LabelledFiles
    end
  end
end
