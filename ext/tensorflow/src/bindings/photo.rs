//! The headers of images.

use magnus::{function, prelude::*, RModule, RString};
use tensorflow_core::files::photo;

use crate::vm::strings;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("image_size", function!(size, 1))?;
    native.define_singleton_method("image_orientation", function!(orientation, 1))
}

fn size(file: RString) -> Option<(usize, usize)> {
    photo::size(&strings::share(file))
}

fn orientation(file: RString) -> u32 {
    photo::orientation(&strings::share(file))
}
