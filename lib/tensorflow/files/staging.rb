# frozen_string_literal: true

require "etc"
require "fileutils"
require_relative "paths"

module TensorFlow
  module Files
    # A private folder in which a save is drafted. Its maker keeps a file in it locked, so that a
    # later save can tell the folder of a killed process from one in use, and remove it.
    class Staging
      PREFIX = ".saving-"
      OWNER = "owner"
      # Some network file systems keep each machine's locks to itself. So another machine's folder
      # counts as abandoned only at this age.
      OTHER_MACHINES_SECONDS = 24 * 60 * 60

      class << self
        # Yields an empty folder within `parent`, and removes it afterwards, whatever interrupts.
        def within(parent)
          staging = new(File.join(parent, PREFIX + ::Random.urandom(8).unpack1("H*")))
          Thread.handle_interrupt(Object => :never) do
            leftovers(parent).each(&:remove_if_abandoned)
            staging.create
          end
          yield staging.drafts
        ensure
          Thread.handle_interrupt(Object => :never) { staging&.remove }
        end

        private

        def leftovers(parent)
          names = Dir.glob(PREFIX + ("[0-9a-f]" * 16), base: parent, sort: false)
          names.map { |name| new(File.join(parent, name)) }
        end
      end

      def initialize(path) = @path = path

      def drafts = File.join(@path, "drafts")

      # The owner's file gets its name only once it is locked.
      def create
        Dir.mkdir(@path, 0o700)
        @owner = File.open("#{owner_path}.new", "w")
        lock(@owner)
        @owner.syswrite(machine)
        File.rename(@owner.path, owner_path)
        Dir.mkdir(drafts)
      end

      # The owner's file goes last, so that a later save can finish the job after a kill.
      def remove
        FileUtils.rm_rf(drafts)
        @owner&.close
        FileUtils.rm_rf(@path)
      end

      def remove_if_abandoned
        stat = File.lstat(@path)
        remove if stat.directory? && stat.owned? && abandoned?
      rescue SystemCallError
        nil
      end

      private

      def owner_path = File.join(@path, OWNER)
      def machine = Etc.uname[:nodename]

      def abandoned?
        File.open(owner_path, "r+") do |owner|
          next false unless lock(owner)

          owner.read == machine || Time.now - owner.mtime > OTHER_MACHINES_SECONDS
        end
      end

      def lock(file)
        file.flock(File::LOCK_EX | File::LOCK_NB)
      rescue SystemCallError
        false
      end
    end
  end
end
