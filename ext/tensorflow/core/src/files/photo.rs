//! What an image's header says, without decoding its pixels.

use std::io::Cursor;

use exif::{In, Reader, Tag};

use super::parsing;

/// The width and the height as stored. `None` unless it starts as a JPEG, PNG, GIF, BMP or WebP.
pub fn size(file: &[u8]) -> Option<(usize, usize)> {
    let size = parsing(|| imagesize::blob_size(file)).ok()?;
    Some((size.width, size.height))
}

/// EXIF's number from 1 to 8. Viewers take a missing or unreadable one as 1, which is upright.
pub fn orientation(file: &[u8]) -> u32 {
    let read = || {
        let mut reader = Reader::new();
        let whole = reader
            .continue_on_error(true)
            .read_from_container(&mut Cursor::new(file));
        // Cameras often damage a field that has nothing to do with this one.
        whole.or_else(|error| error.distill_partial_result(drop))
    };
    let number = |exif: exif::Exif| {
        exif.get_field(Tag::Orientation, In::PRIMARY)?
            .value
            .get_uint(0)
    };
    let found = parsing(read).ok().and_then(number);
    found.filter(|number| (1..=8).contains(number)).unwrap_or(1)
}
