//! What can go wrong. The bindings turn each kind into a Ruby exception.

pub use tensorflow::Code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A failure that TensorFlow reported, or that we refused in its terms.
    #[error("{1}")]
    Status(Code, String),
    /// The shared library cannot be used.
    #[error("{0}")]
    Library(String),
    /// The operating system refused to open, read or write a file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Says where the failure happened, ahead of its own message.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Status(code, message) => Self::Status(code, format!("{place}: {message}")),
            other => other,
        }
    }
}

/// An `InvalidArgumentError` with a formatted message.
macro_rules! invalid {
    ($($format:tt)*) => {
        $crate::error::Error::Status(tensorflow::Code::InvalidArgument, format!($($format)*))
    };
}
pub(crate) use invalid;
