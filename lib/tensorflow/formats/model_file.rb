# frozen_string_literal: true

require_relative "../files/folder_lock"
require_relative "../files/paths"

module TensorFlow
  module Formats
    # Finds what a path means and which format it holds, or says why it holds none.
    module ModelFile
      SAVED_MODEL = "saved_model.pb"
      # Enough to tell a file's kind.
      HEAD_BYTES = 512
      CONVERT = "export a SavedModel or a .tflite file instead"
      # By their first bytes.
      UNUSABLE = {
        /\A\z/n => "is empty",
        %r{\Aversion https://git-lfs}n => "is a Git LFS pointer, not the file itself; run `git lfs pull`",
        /\A\x89HDF/n => "is a legacy Keras .h5 file; in Python, load it and save it as .keras, or export a SavedModel",
        /\A\x1f\x8b|\A.{257}ustar/mn => "is an archive; unpack it first",
        /\A\s*<(!doctype|html)/in => "is a web page, not a model; download it again",
        /\A\s*(node|saved_model_schema_version|meta_graphs)\s*[{:]/n => "is in text format; export it in binary",
        /\A.{4}\0{4}\{\s*["}]/mn => "is a safetensors file, which holds weights and no model; #{CONVERT}",
        /\AGGUF/n => "is a GGUF model, which TensorFlow cannot run; #{CONVERT}",
        /\A\x93NUMPY|\APK\x03\x04.{26}[^\0"]{1,200}?\.npy/mn => "is a NumPy file, which holds arrays and no model",
        %r{\APK\x03\x04.{26}[^\0"]{1,200}?/(data\.pkl|data/0|\.data/|\.format_version)}mn =>
          "is a PyTorch file, which TensorFlow cannot run; #{CONVERT}",
        /\A\x80[\x02-\x05](?!..TFL3)/mn => "is a Python pickle, as PyTorch and scikit-learn write; #{CONVERT}",
        # The format's version is its field 1, and a GraphDef's field 1 is never a number.
        /\A\x08[\x03-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]|\A.{4}ORTM/mn =>
          "is an ONNX model, which TensorFlow cannot run; use the onnxruntime gem, or #{CONVERT}"
      }.freeze

      class << self
        # Returns :saved_model, :graph_def, :lite or :keras, and the real path.
        def identify(given)
          path = resolve(given)
          return [:saved_model, File.dirname(path)] if saved_model?(File.basename(path))

          File.directory?(path) ? in_folder(path) : [format_of(path), path]
        end

        def resolve(given)
          # A link may point elsewhere by the time a forked child reads the files again.
          folder, name = File.split(Files::Paths.full(given))
          return File.join(Files::Paths.text(File.realpath(folder)), name) if saved_model?(name)

          Files::Paths.text(File.realpath(name, folder))
        rescue Errno::ENOENT, Errno::ENOTDIR, Errno::ENAMETOOLONG
          raise NotFoundError, "there is no model at #{given.to_s.inspect}"
        end

        def read(path, length = nil)
          raise NotFoundError, "#{path} is missing" unless File.file?(path)

          bytes = Files::Paths.explaining("Cannot read #{path}") { File.binread(path, length) } || "".b
          _, problem = UNUSABLE.find { |pattern, _| pattern.match?(bytes.byteslice(0, HEAD_BYTES)) }
          problem ? raise(InvalidArgumentError, "#{path} #{problem}") : bytes
        end

        # Says which model an error is about.
        def loading(path, &)
          path = Files::Paths.text(path)
          Files::Paths.explaining("Cannot load #{path}", &)
        rescue Error => e
          raise e, cause: nil if e.message.b.include?(path.b)

          raise e.exception("Cannot load #{path}: #{Files::Paths.text(e.message)}"), cause: nil
        end

        def saved_model_in(folder) = Files::FolderLock.reading(folder) { Files::Paths.children(folder).find { saved_model?(_1) } }

        private

        def saved_model?(name) = name.b.casecmp?(SAVED_MODEL)

        def format_of(path)
          head = read(path, HEAD_BYTES)
          return :lite if head.byteslice(4, 4) == "TFL3"
          return :keras if head.start_with?("PK\3\4")

          {".tflite" => :lite, ".keras" => :keras}.fetch(File.extname(path).scrub.downcase, :graph_def)
        end

        def in_folder(folder)
          return [:saved_model, folder] if saved_model_in(folder)

          names = Files::Paths.children(folder).select(&:valid_encoding?).sort
          newest = names.grep(/\A\d+\z/).select { |name| File.directory?(File.join(folder, name)) }.max_by(&:to_i)
          models = names.grep(/\A[^.].*\.(tflite|keras|pb|pbtxt|h5)\z/i)
          return in_folder(File.join(folder, newest)) if newest
          return identify(File.join(folder, models.first)) if models.one? && !names.include?("variables")

          raise NotFoundError, "#{folder} holds no #{SAVED_MODEL}, numbered versions or single model file; " \
                               "it holds #{names.first(12)}"
        end
      end
    end
  end
end
