# frozen_string_literal: true

module TensorFlow
  # Everything about values, shapes, files or the library raises a subclass of this.
  class Error < StandardError; end

  # The TensorFlow library is missing or unusable. The message says what was tried and what to run.
  class LibraryError < Error; end

  # One class for each of TensorFlow's status codes.
  class AbortedError < Error; end
  class AlreadyExistsError < Error; end
  class CancelledError < Error; end
  class DataLossError < Error; end
  class DeadlineExceededError < Error; end
  class FailedPreconditionError < Error; end
  class InternalError < Error; end
  class InvalidArgumentError < Error; end
  class NotFoundError < Error; end
  class OutOfRangeError < Error; end
  class PermissionDeniedError < Error; end
  class ResourceExhaustedError < Error; end
  class UnauthenticatedError < Error; end
  class UnavailableError < Error; end
  class UnimplementedError < Error; end
  class UnknownError < Error; end
end
