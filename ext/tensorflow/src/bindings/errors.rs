//! Turns our errors into the exception classes declared in lib/tensorflow/values/errors.rb.

use magnus::error::IntoError;
use magnus::{prelude::*, Ruby, Value};

use super::constant;
use crate::error::Error;

const MAX_QUOTED_CHARS: usize = 40;

impl IntoError for Error {
    fn into_error(self, ruby: &Ruby) -> magnus::Error {
        let (class, message) = match self {
            Self::Status(code, message) => (format!("{code}Error"), message),
            Self::Library(message) => ("LibraryError".into(), message),
            Self::Ruby(error) => return error,
        };
        constant(ruby, &class).map_or_else(|error| error, |class| magnus::Error::new(class, message))
    }
}

pub fn closed() -> Error {
    Error::Status(tensorflow::Code::FailedPrecondition, "this model is closed".into())
}

/// Names a value in a message, briefly: containers go by their class, as they may be huge or endless.
pub fn quote(value: Value) -> String {
    let ruby = Ruby::get_with(value);
    let simple = [ruby.class_numeric(), ruby.class_string(), ruby.class_symbol(), ruby.class_true_class()];
    if value.to_bool() && !simple.into_iter().any(|class| value.is_kind_of(class)) {
        return format!("an instance of {}", value.class());
    }
    let text = value.inspect();
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
