//! `Native::Cancellation`: lets one thread stop the loop or the wait that another is running.

use magnus::{function, method, prelude::*, RModule, Ruby};
use tensorflow_core::tf::execute;

use super::runtime::context;
use crate::error::Result;

#[magnus::wrap(class = "TensorFlow::Native::Cancellation", free_immediately)]
pub struct Cancellation(pub execute::Cancellation);

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Cancellation>(ruby, native, "Cancellation")?;
    class.define_singleton_method("new", function!(Cancellation::new, 0))?;
    class.define_method("cancel", method!(Cancellation::cancel, 0))
}

impl Cancellation {
    fn new(ruby: &Ruby) -> Result<Self> {
        context(ruby)?;
        Ok(Self(execute::Cancellation::default()))
    }

    fn cancel(&self) {
        self.0.cancel();
    }
}
