# frozen_string_literal: true

# Hands the extension everything of Ruby's that it calls or raises. It looks up no constant itself.
module TensorFlow
  Native.register_hooks(
    runtime: Dispatch::Runtime,
    scopes: Dispatch::Scope,
    guards: Dispatch::Guards,
    conversion: Dispatch::Conversion,
    variable_class: Variable,
    library_error: LibraryError,
    # By the names of TensorFlow's status codes.
    status_errors: {
      Aborted: AbortedError,
      AlreadyExists: AlreadyExistsError,
      Cancelled: CancelledError,
      DataLoss: DataLossError,
      DeadlineExceeded: DeadlineExceededError,
      FailedPrecondition: FailedPreconditionError,
      Internal: InternalError,
      InvalidArgument: InvalidArgumentError,
      NotFound: NotFoundError,
      OutOfRange: OutOfRangeError,
      PermissionDenied: PermissionDeniedError,
      ResourceExhausted: ResourceExhaustedError,
      Unauthenticated: UnauthenticatedError,
      Unavailable: UnavailableError,
      Unimplemented: UnimplementedError,
      Unknown: UnknownError
    }
  )
end
