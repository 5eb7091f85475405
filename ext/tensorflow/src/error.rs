//! What can go wrong in a binding, and the Ruby exception that each failure becomes.

use std::io;

use magnus::error::IntoError;
use magnus::{prelude::*, Exception, Ruby, Value};
pub use tensorflow_core::error::{Code, Error as CoreError};

use crate::hooks;

const MAX_QUOTED_CHARS: usize = 40;

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub enum Error {
    Core(CoreError),
    /// An exception or a jump out of Ruby code, on its way back to Ruby.
    Ruby(magnus::Error),
}

impl Error {
    pub fn status(code: Code, message: impl Into<String>) -> Self {
        Self::Core(CoreError::Status(code, message.into()))
    }

    /// Says where the failure happened, ahead of its own message.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Core(error) => Self::Core(error.within(place)),
            raised => raised,
        }
    }
}

impl From<CoreError> for Error {
    fn from(error: CoreError) -> Self {
        Self::Core(error)
    }
}

impl From<magnus::Error> for Error {
    fn from(error: magnus::Error) -> Self {
        Self::Ruby(error)
    }
}

impl IntoError for Error {
    fn into_error(self, ruby: &Ruby) -> magnus::Error {
        match self {
            // Making an exception can itself raise one.
            Self::Core(error) => exception(ruby, error).unwrap_or_else(|raised| raised),
            Self::Ruby(raised) => raised,
        }
    }
}

fn exception(ruby: &Ruby, error: CoreError) -> Result<magnus::Error, magnus::Error> {
    let hooks = hooks::get(ruby)?;
    let (class, message) = match error {
        CoreError::Status(code, message) => (hooks.status_error(ruby, code), message),
        CoreError::Library(message) => (hooks.library_error(ruby), message),
        CoreError::Io(error) => return system_exception(ruby, &error),
    };
    Ok(magnus::Error::new(class, message))
}

/// The Errno exception that Ruby's own File would raise.
fn system_exception(ruby: &Ruby, error: &io::Error) -> Result<magnus::Error, magnus::Error> {
    let Some(errno) = error.raw_os_error() else {
        return exception(ruby, CoreError::Status(Code::Unknown, error.to_string()));
    };
    let exception: Exception = ruby
        .exception_system_call_error()
        .funcall("new", (errno,))?;
    Ok(exception.into())
}

/// An `InvalidArgumentError` with a formatted message.
macro_rules! invalid {
    ($($format:tt)*) => {
        $crate::error::Error::status($crate::error::Code::InvalidArgument, format!($($format)*))
    };
}
pub(crate) use invalid;

pub fn closed() -> Error {
    Error::status(Code::FailedPrecondition, "this model is closed")
}

/// Names a value in a message, briefly: containers go by their class, as they may be huge or
/// endless.
pub fn quote(value: Value) -> String {
    let ruby = Ruby::get_with(value);
    let simple = [
        ruby.class_numeric(),
        ruby.class_string(),
        ruby.class_symbol(),
        ruby.class_true_class(),
    ];
    if value.to_bool() && !simple.into_iter().any(|class| value.is_kind_of(class)) {
        return format!("an instance of {}", value.class());
    }
    let text = value.inspect();
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
