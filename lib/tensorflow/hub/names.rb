# frozen_string_literal: true

module TensorFlow
  module Hub
    # Checks whatever becomes part of a path, so that nothing leads out of the cache.
    module Names
      WORD = /\w(?:[\w.-]{0,94}\w)?/
      MODEL = %r{\A(?:#{WORD}/)?#{WORD}\z}
      COMMIT = /\A[0-9a-f]{40}\z/
      # Git's SHA-1 for a small file, and a SHA-256 for a large one.
      DIGEST = /\A(?:[0-9a-f]{40}|[0-9a-f]{64})\z/

      class << self
        def model(name)
          return name if path?(name) && MODEL.match?(name) && !name.match?(/--|\.\.|\.git\z/)

          raise InvalidArgumentError, "#{name.inspect} is no folder, and no name of a model, " \
                                      'which looks like "microsoft/resnet-50"'
        end

        def revision(revision)
          return "main" if revision.nil?
          return revision if path?(revision)

          raise InvalidArgumentError,
                "revision: must be a String with a branch, tag or commit, not #{revision.inspect}"
        end

        # Whether it is a relative path that only leads down.
        def path?(text)
          return false unless text.is_a?(String) && text.encoding.ascii_compatible?
          return false unless text.valid_encoding? && text.bytesize.between?(1, 255)

          !text.match?(/[[:cntrl:]\\]/) && !text.split("/", -1).intersect?(["", ".", ".."])
        end
      end
    end
  end
end
