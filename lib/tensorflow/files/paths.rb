# frozen_string_literal: true

module TensorFlow
  module Files
    # Paths are bytes. Here each is labelled UTF-8, valid or not, so that any two can be joined and
    # compared.
    module Paths
      ERRORS = {
        PermissionDeniedError => %i[EACCES EPERM EROFS],
        ResourceExhaustedError => %i[ENOSPC EDQUOT EFBIG EMFILE ENFILE ENOMEM],
        NotFoundError => %i[ENOENT],
        FailedPreconditionError => %i[EEXIST EISDIR ENOTDIR ENOTEMPTY ELOOP EXDEV EBUSY],
        InvalidArgumentError => %i[ENAMETOOLONG EINVAL EILSEQ]
      }.freeze

      class << self
        # The absolute form of what a user gave. `~/runs` is in the home folder, and `~draft` is a
        # name like any other unless there is such a user.
        def full(given)
          unless given.is_a?(String) || given.respond_to?(:to_path)
            raise InvalidArgumentError, "expected a path, got #{given.class}"
          end

          path = text(File.path(given))
          return text(File.expand_path(path)) if path.b.start_with?("/") || home?(path)

          text(File.absolute_path(path, text(Dir.pwd)))
        rescue ArgumentError, EncodingError => e
          raise InvalidArgumentError, "#{given.inspect} is no path: #{e.message}", cause: nil
        end

        # The same bytes, labelled UTF-8.
        def text(bytes) = bytes.dup.force_encoding(Encoding::UTF_8)

        def children(folder)
          Dir.children(folder, encoding: Encoding::BINARY).map { |name| text(name) }
        end

        # Where a write to this path lands, also through a link whose target does not exist yet.
        def target(path) = File.symlink?(path) ? text(File.realdirpath(path)) : path

        # As `target`, and also through the links on the way to something that exists.
        def real_target(path) = File.exist?(path) ? text(File.realpath(path)) : target(path)

        # Raises the gem's error of the same meaning for one of the system's.
        def explaining(context)
          yield
        rescue SystemCallError => e
          error, = ERRORS.find { |_, names| names.any? { |name| e.is_a?(Errno.const_get(name)) } }
          raise error || UnknownError, "#{context}: #{text(e.message)}"
        end

        private

        def home?(path)
          user = path.b[%r{\A~([^/]*)}n, 1]
          return false unless user

          user.empty? || !Dir.home(user).nil?
        rescue ArgumentError
          false
        end
      end
    end
  end
end
