use tensorflow::Code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A failure that TensorFlow reported, or that we refused in its terms.
    #[error("{1}")]
    Status(Code, String),
    /// The shared library cannot be used.
    #[error("{0}")]
    Library(String),
    /// An exception or jump out of Ruby code, on its way back to Ruby.
    #[error("{0}")]
    Ruby(magnus::Error),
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

impl From<magnus::Error> for Error {
    fn from(error: magnus::Error) -> Self {
        Self::Ruby(error)
    }
}

/// An `InvalidArgumentError` with a formatted message.
macro_rules! invalid {
    ($($format:tt)*) => {
        $crate::error::Error::Status(tensorflow::Code::InvalidArgument, format!($($format)*))
    };
}
pub(crate) use invalid;
