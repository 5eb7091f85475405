# frozen_string_literal: true

require "fileutils"
require "tmpdir"

module TensorFlow
  # Makes files and folders appear whole or not at all, so that a kill in mid-save leaves the last good copy.
  module Atomic
    class << self
      # Yields an empty folder on the destination's file system, and removes it afterwards.
      def staging(destination, &)
        FileUtils.mkdir_p(File.dirname(destination))
        Dir.mktmpdir(".saving", File.dirname(destination), &)
      rescue SystemCallError => e
        error = e.is_a?(Errno::ENOSPC) ? ResourceExhaustedError : PermissionDeniedError
        raise error, "Cannot write #{destination}: #{e.message}"
      end

      def write(destination, bytes) = file(destination) { |draft| File.binwrite(draft, bytes) }

      # The block writes to the path that it is given.
      def file(destination)
        staging(destination) do |folder|
          yield draft = File.join(folder, "draft")
          publish(draft, destination)
        end
      end

      def publish(draft, destination)
        File.open(draft, &:fsync)
        File.rename(draft, destination)
      end

      # The block fills the folder that it is given.
      def folder(destination)
        staging(destination) do |staging|
          Dir.mkdir(draft = File.join(staging, "draft"))
          yield draft
          Dir.glob("**/*", base: draft) { |name| File.open(File.join(draft, name), &:fsync) }
          next if File.exist?(destination) && Native.exchange(draft, destination)

          replace_in_two_steps(draft, destination)
        end
      end

      private

      # Where folders cannot be swapped, a kill between the two renames leaves the old one beside its place.
      def replace_in_two_steps(draft, destination)
        aside = "#{destination}.replaced-#{Process.pid}"
        File.rename(destination, aside) if File.exist?(destination)
        File.rename(draft, destination)
        FileUtils.rm_rf(aside)
      end
    end
  end
  private_constant :Atomic
end
