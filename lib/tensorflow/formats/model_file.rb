# frozen_string_literal: true

require_relative "../files/folder_lock"
require_relative "../files/paths"
require_relative "foreign_files"

module TensorFlow
  module Formats
    # Finds what a path means and which format it holds, or says why it holds none.
    module ModelFile
      SAVED_MODEL = "saved_model.pb"
      # Enough to tell a file's kind.
      HEAD_BYTES = 512
      # For a file whose first bytes do not tell, as when it is damaged.
      FORMATS_BY_EXTENSION = {".tflite" => :lite, ".keras" => :keras}.freeze
      MODEL_NAME = /\A[^.].*\.(tflite|keras|pb|pbtxt|h5)\z/i
      LISTED_NAMES = 12

      class << self
        # Returns :saved_model, :graph_def, :lite or :keras, and the real path.
        def identify(given)
          path = resolve(given)
          return [:saved_model, File.dirname(path)] if saved_model?(File.basename(path))

          File.directory?(path) ? in_folder(path) : [format_of(path), path]
        end

        # As `identify`, with an error that says what could not be loaded.
        def find(given) = loading(given.to_s) { identify(given) }

        # Follows links, since one may point elsewhere when a forked child reads the files again.
        def resolve(given)
          folder, name = File.split(Files::Paths.full(given))
          # A linked saved_model.pb belongs with the variables beside the link.
          return File.join(Files::Paths.text(File.realpath(folder)), name) if saved_model?(name)

          Files::Paths.text(File.realpath(name, folder))
        rescue Errno::ENOENT, Errno::ENOTDIR, Errno::ENAMETOOLONG
          raise NotFoundError, "there is no model at #{given.to_s.inspect}"
        end

        # The file's bytes, or only the first `length`. Raises for a file of another kind.
        def read(path, length = nil)
          raise NotFoundError, "#{path} is missing" unless File.file?(path)

          bytes = Files::Paths.explaining("Cannot read #{path}") do
            File.binread(path, length) || "".b
          end
          ForeignFiles.refuse(path, bytes.byteslice(0, HEAD_BYTES))
          bytes
        end

        # For a file that may start with any other bytes.
        def refuse_lfs_pointer(path)
          head = head_of(path)
          ForeignFiles.refuse(path, head) if ForeignFiles::LFS_POINTER.match?(head)
        end

        def hdf5?(path) = ForeignFiles::HDF5.match?(head_of(path))
        def lite?(bytes) = bytes.byteslice(4, 4) == "TFL3"

        # Adds the path to any error of the block that does not name it yet.
        def loading(path, &)
          path = Files::Paths.text(path)
          Files::Paths.explaining("Cannot load #{path}", &)
        rescue Error => e
          raise e, cause: nil if e.message.b.include?(path.b)

          raise e.exception("Cannot load #{path}: #{Files::Paths.text(e.message)}"), cause: nil
        end

        # The message for a model with an op that the library lacks.
        def missing_op(op)
          "the model needs the op #{op}, which TensorFlow #{Tf.library_version} does not have; " \
            "load its library first with Tf.load_op_library"
        end

        # The name of the folder's saved_model.pb, whatever its case, or nil.
        def saved_model_in(folder)
          names = Files::FolderLock.reading(folder) { Files::Paths.children(folder) }
          names.find { |name| saved_model?(name) }
        end

        # The real path of the pretrained model that a folder or its newest version is, or nil.
        # A SavedModel goes first, and so does a single model file.
        def pretrained_in(given)
          folder = resolve(given)
          return if !File.directory?(folder) || saved_model_in(folder)

          names = Files::Paths.children(folder).select(&:valid_encoding?)
          version = newest_version(folder, names)
          return pretrained_in(File.join(folder, version)) if version

          folder if names.include?("config.json") && !own_model?(names)
        end

        private

        # The hub's models often have a tf_model.h5 beside their safetensors. It has only weights.
        def own_model?(names)
          model = only_model(names)
          model && !(model == "tf_model.h5" && names.any? { _1.end_with?(".safetensors") })
        end

        def saved_model?(name) = name.b.casecmp?(SAVED_MODEL)

        # nil for what is empty, or no file.
        def head_of(path) = (File.binread(path, HEAD_BYTES) if File.file?(path))

        def format_of(path)
          return :keras if hdf5?(path)

          head = read(path, HEAD_BYTES)
          return :lite if lite?(head)
          return :keras if head.start_with?("PK\3\4")

          FORMATS_BY_EXTENSION.fetch(File.extname(path).scrub.downcase, :graph_def)
        end

        def in_folder(folder)
          return [:saved_model, folder] if saved_model_in(folder)

          names = Files::Paths.children(folder).select(&:valid_encoding?).sort
          version = newest_version(folder, names)
          return in_folder(File.join(folder, version)) if version

          model = only_model(names)
          return identify(File.join(folder, model)) if model

          raise NotFoundError, "#{folder} holds no #{SAVED_MODEL}, numbered versions or single " \
                               "model file; it holds #{names.first(LISTED_NAMES)}"
        end

        def newest_version(folder, names)
          numbers = names.grep(/\A\d+\z/)
          numbers.select { |name| File.directory?(File.join(folder, name)) }.max_by(&:to_i)
        end

        # Beside variables/, a .pb file is what is left of a SavedModel that has lost its graph.
        def only_model(names)
          models = names.grep(MODEL_NAME)
          models.first if models.one? && !names.include?("variables")
        end
      end
    end
  end
end
