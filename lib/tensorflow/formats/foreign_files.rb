# frozen_string_literal: true

module TensorFlow
  module Formats
    # Files that people take for a TensorFlow model, and what to tell them about each.
    module ForeignFiles
      CONVERT = "export a SavedModel or a .tflite file instead"
      HDF5 = /\A\x89HDF/n
      LFS_POINTER = %r{\Aversion https://git-lfs}n

      # By their first bytes. Each problem completes a sentence that starts with the path.
      PROBLEMS = {
        /\A\z/n =>
          "is empty",
        LFS_POINTER =>
          "is a Git LFS pointer, not the file itself; run `git lfs pull`",
        HDF5 =>
          "is an HDF5 file; if it holds a Keras model, give its path to Tf.load_model",
        /\A\x1f\x8b|\A.{257}ustar/mn =>
          "is an archive; unpack it first",
        /\A\s*<(!doctype|html)/in =>
          "is a web page, not a model; download it again",
        /\A\s*(node|saved_model_schema_version|meta_graphs)\s*[{:]/n =>
          "is in text format; export it in binary",
        /\A.{4}\0{4}\{\s*["}]/mn =>
          "is a safetensors file, which holds weights and no model; #{CONVERT}",
        /\AGGUF/n =>
          "is a GGUF model, which TensorFlow cannot run; #{CONVERT}",
        /\A\x93NUMPY|\APK\x03\x04.{26}[^\0"]{1,200}?\.npy/mn =>
          "is a NumPy file, which holds arrays and no model",
        %r{\APK\x03\x04.{26}[^\0"]{1,200}?/(data\.pkl|data/0|\.data/|\.format_version)}mn =>
          "is a PyTorch file, which TensorFlow cannot run; #{CONVERT}",
        /\A\x80[\x02-\x05](?!..TFL3)/mn =>
          "is a Python pickle, as PyTorch and scikit-learn write; #{CONVERT}",
        # ONNX's field 1 is the format's version, and a GraphDef's field 1 is never a number.
        /\A\x08[\x03-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]|\A.{4}ORTM/mn =>
          "is an ONNX model, which TensorFlow cannot run; use the onnxruntime gem, or #{CONVERT}"
      }.freeze

      # Raises if the file that starts with these bytes is one of them.
      def self.refuse(path, head)
        _pattern, problem = PROBLEMS.find { |pattern, _| pattern.match?(head) }
        raise InvalidArgumentError, "#{path} #{problem}" if problem
      end
    end
  end
end
