# frozen_string_literal: true

module TensorFlow
  # Every problem with values, shapes, files or the library raises a subclass of this. Apart from
  # LibraryError, there is one for each of TensorFlow's status codes.
  #
  # An unknown keyword or a wrong number of arguments to a function is Ruby's own ArgumentError.
  class Error < StandardError; end

  # The TensorFlow or LiteRT library is missing or unusable. The message says what was tried and
  # what to run.
  class LibraryError < Error; end

  # The work was given up because of something that happened beside it, such as a worker's restart.
  class AbortedError < Error; end

  # Something that was to be created, such as a file, is there already.
  class AlreadyExistsError < Error; end

  # The work was cancelled before it ended, as when the queue that it waited on is closed.
  class CancelledError < Error; end

  # Stored data is damaged or cut short: a checkpoint, a record file or a dumped tensor, say.
  class DataLossError < Error; end

  # The work did not end in the time that it was given.
  class DeadlineExceededError < Error; end

  # A call came at the wrong time or in the wrong place, such as reading the value of a symbolic
  # tensor, or `Tf.configure` after first use.
  class FailedPreconditionError < Error; end

  # Something that TensorFlow or the gem relies on inside itself did not hold.
  class InternalError < Error; end

  # A value, dtype, shape or option is wrong. This is the commonest error.
  #
  # @example
  #   Tf.constant([1, 2]) + [1, 2, 3] # raises Tf::InvalidArgumentError
  class InvalidArgumentError < Error; end

  # A file, device, node or op is missing, or an op has no kernel for this dtype or device.
  class NotFoundError < Error; end

  # A read went past the end of something, such as a file or a queue that is closed and empty.
  class OutOfRangeError < Error; end

  # The process may not do this, as with a file that it cannot read or write.
  class PermissionDeniedError < Error; end

  # There is not enough of something, usually memory.
  class ResourceExhaustedError < Error; end

  # A remote service got no credentials, or refused them.
  class UnauthenticatedError < Error; end

  # Something cannot be reached for now, such as a worker of a cluster. Trying again may work.
  class UnavailableError < Error; end

  # An option, op or gradient is not supported.
  class UnimplementedError < Error; end

  # TensorFlow reported a failure that fits no other class. Only the message says more.
  class UnknownError < Error; end
end
