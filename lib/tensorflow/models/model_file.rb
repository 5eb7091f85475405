# frozen_string_literal: true

module TensorFlow
  # Finds what a path means and which format it holds, or says why it holds none.
  module ModelFile
    SAVED_MODEL = "saved_model.pb"
    # By their first bytes.
    UNUSABLE = {
      /\A\z/n => "is empty",
      %r{\Aversion https://git-lfs}n => "is a Git LFS pointer, not the file itself; run `git lfs pull`",
      /\A\x89HDF/n => "is a legacy Keras .h5 file; in Python, load it and save it as .keras, or export a SavedModel",
      /\A\x1f\x8b|\A.{257}ustar/mn => "is an archive; unpack it first",
      /\A\s*<(!doctype|html)/in => "is a web page, not a model; download it again",
      /\A\s*(node|saved_model_schema_version|meta_graphs)\s*[{:]/n => "is in text format; export it in binary"
    }.freeze

    class << self
      # Returns :saved_model, :graph_def, :lite or :keras, and the real path.
      def identify(given)
        path = resolve(given)
        return [:saved_model, File.dirname(path)] if File.basename(path).casecmp?(SAVED_MODEL)

        File.directory?(path) ? in_folder(path) : [format_of(path), path]
      end

      def resolve(given)
        unless given.is_a?(String) || given.respond_to?(:to_path)
          raise InvalidArgumentError, "expected a path, got #{given.class}"
        end

        # A link may point elsewhere by the time a forked child reads the files again.
        folder, name = File.split(File.expand_path(given))
        File.basename(name).casecmp?(SAVED_MODEL) ? File.join(File.realpath(folder), name) : File.realpath(name, folder)
      rescue Errno::ENOENT, Errno::ENOTDIR, Errno::ENAMETOOLONG, ArgumentError
        raise NotFoundError, "there is no model at #{given.to_s.inspect}"
      end

      def read(path, length = nil)
        raise NotFoundError, "#{path} is missing" unless File.file?(path)

        (File.binread(path, length) || "".b).tap do |bytes|
          _, problem = UNUSABLE.find { |pattern, _| pattern.match?(bytes.byteslice(0, 512)) }
          raise InvalidArgumentError, "#{path} #{problem}" if problem
        end
      rescue SystemCallError => e
        raise PermissionDeniedError, e.message
      end

      # Says which model an error is about.
      def loading(path)
        yield
      rescue Error => e
        raise e.message.include?(path) ? e : e.exception("Cannot load #{path}: #{e.message}"), cause: nil
      rescue SystemCallError => e
        raise PermissionDeniedError, "Cannot load #{path}: #{e.message}"
      end

      def saved_model_in(folder) = Dir.children(folder).find { |name| name.scrub.casecmp?(SAVED_MODEL) }

      private

      def format_of(path)
        head = read(path, 512)
        return :lite if head.byteslice(4, 4) == "TFL3"
        return :keras if head.start_with?("PK\3\4")

        {".tflite" => :lite, ".keras" => :keras}.fetch(File.extname(path).scrub.downcase, :graph_def)
      end

      def in_folder(folder)
        return [:saved_model, folder] if saved_model_in(folder)

        names = Dir.children(folder).select(&:valid_encoding?).sort
        newest = names.grep(/\A\d+\z/).select { |name| File.directory?(File.join(folder, name)) }.max_by(&:to_i)
        models = names.grep(/\A[^.].*\.(tflite|keras|pb|pbtxt|h5)\z/i)
        return in_folder(File.join(folder, newest)) if newest
        return identify(File.join(folder, models.first)) if models.one? && !names.include?("variables")

        raise NotFoundError, "#{folder} holds no #{SAVED_MODEL}, numbered versions or single model file; " \
                             "it holds #{names.first(12)}"
      end
    end
  end
  private_constant :ModelFile
end
