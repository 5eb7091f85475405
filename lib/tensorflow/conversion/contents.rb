# frozen_string_literal: true

require "digest/sha2"

module TensorFlow
  module Conversion
    # The files of a model that decide its answers, as they were when this was made.
    class Contents
      def initialize(path)
        @path = path
        @stamps = stamps
      end

      def digest
        @digest ||= Digest::SHA256.hexdigest(
          files.map { |name, path| "#{name.dump} #{Digest::SHA256.file(path)}\n" }.join
        )
      end

      def refuse_if_changed
        return if stamps == @stamps

        raise FailedPreconditionError, "it was replaced while it was being optimized; load it again"
      end

      private

      # The path of each, by its name within the model.
      def files
        return {"" => @path} if File.file?(@path)

        names = Files::FolderLock.reading(@path) do
          [*Formats::ModelFile.saved_model_in(@path),
           *Dir.glob("{variables,assets}/**/*", File::FNM_DOTMATCH, base: @path)]
        end
        paths = names.to_h { |name| [name, File.join(@path, Files::Paths.text(name))] }
        paths.select { |_name, path| File.file?(path) }
      end

      def stamps
        files.transform_values { |path| File.stat(path).then { [_1.ino, _1.size, _1.mtime] } }
      end
    end
  end
end
