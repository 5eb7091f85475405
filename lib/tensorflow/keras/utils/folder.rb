# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # Finds the files of a data set in Keras's order, and notes what it passes over.
      class Folder
        include Dispatch::Support

        # What macOS, Windows and file servers leave in folders.
        LITTER = /\A(\.|(__MACOSX|@eaDir|Thumbs\.db|desktop\.ini|Icon\r)\z)/in

        attr_reader :root

        def initialize(directory, extensions, follow_links)
          @root = Files::Paths.full(directory)
          @extensions = extensions
          @follow_links = follow_links
          @skipped = []
        end

        # The files of each class, by its name. `names` chooses the classes and their order.
        def classes(names)
          folders, loose = entries(root).partition { |path| File.directory?(path) }
          if folders.empty?
            invalid!("#{root} has no folder for each class; without labels, pass labels: nil")
          end
          @skipped.concat(loose.select { |path| wanted?(path) })
          by_name = folders.to_h { |path| [File.basename(path), path] }
          (names ? chosen(by_name, names) : by_name).transform_values { |path| files(path) }
        end

        # Those at any depth.
        def files(folder = root) = walk(folder, []).sort_by(&:first).flat_map(&:last)

        def warn_of_skipped
          return if @skipped.empty?

          warn "tensorflow: left out #{@skipped.size} of the entries in #{root}, such as " \
               "#{@skipped.first}. A file must end in #{@extensions.first} or the like and lie " \
               "in the folder of a class, and a link to a folder needs follow_links: true."
        end

        private

        def entries(folder)
          names = Files::Paths.explaining("cannot list #{folder}") { Files::Paths.children(folder) }
          names.reject { |name| LITTER.match?(name.b) }.sort.map { |name| File.join(folder, name) }
        end

        def wanted?(path) = path.b.downcase.end_with?(*@extensions)

        # Each folder with its own files. A link back to one of the `outer` ones adds nothing.
        def walk(folder, outer)
          folders, files = entries(folder).partition { |path| File.directory?(path) }
          return [] if outer.any? { |path| File.identical?(path, folder) }

          followed, links = folders.partition { |path| @follow_links || !File.symlink?(path) }
          wanted, others = files.partition { |path| wanted?(path) }
          @skipped.concat(others, links)
          [[folder, wanted], *followed.flat_map { |path| walk(path, [*outer, folder]) }]
        end

        def chosen(by_name, names)
          unless names.is_a?(Array) && names.map(&:to_s).uniq.size == names.size
            invalid!("class_names must be an Array of different names")
          end
          names.to_h do |given|
            name = Files::Paths.text(given.to_s)
            path = by_name[name] || by_name.find { |other, _| same_name?(name, other) }&.last
            invalid!("#{root} has no folder #{name.inspect}, only #{by_name.keys}") unless path
            [name, path]
          end
        end

        # macOS may store an accent as a character of its own.
        def same_name?(*names)
          Loading.library("unicode_normalize/normalize")
          names.all?(&:valid_encoding?) && names.uniq(&:unicode_normalize).one?
        end
      end
      private_constant :Folder
    end
  end
end
