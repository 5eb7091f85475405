//! How TensorFlow's C functions report failure.

use super::api::{c, copy_text, TF_Status};
use crate::error::{Code, Error, Result};

/// In the order of the C enum, from 1.
pub const FAILURES: [Code; 16] = [
    Code::Cancelled,
    Code::Unknown,
    Code::InvalidArgument,
    Code::DeadlineExceeded,
    Code::NotFound,
    Code::AlreadyExists,
    Code::PermissionDenied,
    Code::ResourceExhausted,
    Code::FailedPrecondition,
    Code::Aborted,
    Code::OutOfRange,
    Code::Unimplemented,
    Code::Internal,
    Code::Unavailable,
    Code::DataLoss,
    Code::Unauthenticated,
];

pub struct Status(*mut TF_Status);

impl Status {
    pub fn new() -> Self {
        // SAFETY: it has no preconditions.
        Self(unsafe { c!(TF_NewStatus()) })
    }

    /// Runs a C call that reports through a status, and leaves the status clean for the next.
    #[inline]
    pub fn check<T>(&self, call: impl FnOnce(*mut TF_Status) -> T) -> Result<T> {
        let value = call(self.0);
        // SAFETY: we own the status.
        match unsafe { c!(TF_GetCode(self.0)) } {
            0 => Ok(value),
            code => Err(self.take_error(code)),
        }
    }

    #[cold]
    fn take_error(&self, code: i32) -> Error {
        // SAFETY: we own the status, and copy its message before clearing it.
        let message = unsafe {
            let message = copy_text(c!(TF_Message(self.0)));
            c!(TF_SetStatus(self.0, 0, c"".as_ptr()));
            message
        };
        let known = FAILURES.get(code as usize - 1).copied();
        Error::Status(known.unwrap_or(Code::Unknown), message)
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        // SAFETY: we own the status.
        unsafe { c!(TF_DeleteStatus(self.0)) }
    }
}

pub fn checked<T>(call: impl FnOnce(*mut TF_Status) -> T) -> Result<T> {
    Status::new().check(call)
}

/// The value of a failure in the C enum.
pub fn number(code: Code) -> i32 {
    let earlier = FAILURES.iter().take_while(|&&failure| failure != code);
    earlier.count() as i32 + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{failure, tensorflow};

    #[test]
    fn the_numbers_are_those_of_tensorflows_header() {
        use tensorflow_sys_runtime::TF_Code::*;
        assert_eq!(number(Code::Cancelled), TF_CANCELLED as i32);
        assert_eq!(number(Code::OutOfRange), TF_OUT_OF_RANGE as i32);
        assert_eq!(number(Code::DataLoss), TF_DATA_LOSS as i32);
        assert_eq!(number(Code::Unauthenticated), TF_UNAUTHENTICATED as i32);
    }

    #[test]
    fn each_failure_keeps_its_code_and_leaves_the_status_clean() {
        tensorflow();
        let status = Status::new();
        for code in FAILURES {
            // SAFETY: the status is live, and copies the message.
            let set = |raw| unsafe { c!(TF_SetStatus(raw, number(code), c"why".as_ptr())) };
            assert_eq!(failure(status.check(set)), (code, "why".into()));
            assert!(status.check(|_| ()).is_ok());
        }
    }
}
