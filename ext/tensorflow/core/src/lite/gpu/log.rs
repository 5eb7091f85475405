//! Catches what the accelerator prints. No setting quiets it, and it explains itself only there.

use std::cell::RefCell;

/// Enough for the first errors, which name the cause.
const MAX_BYTES: usize = 64 << 10;
const MAX_QUOTED_LINES: usize = 4;

thread_local! {
    static CAUGHT: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

pub struct Log(String);

/// Runs `work`, and keeps what this thread prints through C's `stderr` meanwhile. Ruby's `$stderr`
/// and other threads are not affected. Only one thread at a time may call it.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Log) {
    CAUGHT.set(Some(Vec::new()));
    let result = stream::in_place_of_stderr(work);
    let text = CAUGHT.take().unwrap_or_default();
    (result, Log(String::from_utf8_lossy(&text).into_owned()))
}

/// Whether this thread is capturing.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
fn keep(bytes: &[u8]) -> bool {
    let add = |caught: &RefCell<Option<Vec<u8>>>| {
        let mut caught = caught.borrow_mut();
        let text = caught.as_mut()?;
        text.extend(bytes.iter().take(MAX_BYTES - text.len()));
        Some(())
    };
    // A thread that is ending has lost its locals.
    CAUGHT.try_with(add).is_ok_and(|kept| kept.is_some())
}

impl Log {
    pub fn errors(&self) -> Option<String> {
        quote(self.0.lines().filter_map(error))
    }

    /// The errors, and the warnings of the search for a driver.
    pub fn complaints(&self) -> Option<String> {
        let complaint = |line| str::strip_prefix(line, "Warning: ").or_else(|| error(line));
        quote(self.0.lines().filter_map(complaint))
    }

    pub fn adapter(&self) -> Option<&str> {
        let mut lines = self.0.lines();
        lines.find_map(|line| Some(line.split_once("] Selected adapter: ")?.1))
    }
}

/// An error's line reads "E0000 TIME THREAD FILE:LINE] MESSAGE".
fn error(line: &str) -> Option<&str> {
    let after_severity = line.strip_prefix('E')?;
    let is_entry = after_severity.starts_with(|next: char| next.is_ascii_digit());
    let (_, message) = line.split_once("] ")?;
    is_entry.then_some(message)
}

fn quote<'a>(lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let lines = Vec::from_iter(lines.take(MAX_QUOTED_LINES).map(str::trim));
    (!lines.is_empty()).then(|| lines.join("; "))
}

/// glibc's `stderr` is a variable, which a program may point at a stream of its own.
#[cfg(target_os = "linux")]
mod stream {
    use std::ffi::{c_char, c_void};
    use std::ptr::null_mut;
    use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

    use libc::FILE;

    #[repr(C)]
    struct Functions {
        read: *const c_void,
        write: unsafe extern "C" fn(*mut c_void, *const c_char, usize) -> isize,
        seek_and_close: [*const c_void; 2],
    }

    extern "C" {
        static stderr: AtomicPtr<FILE>;
        fn fopencookie(cookie: *mut c_void, mode: *const c_char, functions: Functions)
            -> *mut FILE;
    }

    /// Never closed, as a library may have kept it.
    static OURS: AtomicPtr<FILE> = AtomicPtr::new(null_mut());

    pub fn in_place_of_stderr<T>(work: impl FnOnce() -> T) -> T {
        if OURS.load(SeqCst).is_null() {
            OURS.store(open(), SeqCst);
        }
        let ours = OURS.load(SeqCst);
        if ours.is_null() {
            return work();
        }
        // SAFETY: an `AtomicPtr` is laid out as a pointer, and both streams stay open.
        let variable = unsafe { &stderr };
        let original = variable.swap(ours, SeqCst);
        let result = work();
        variable.store(original, SeqCst);
        result
    }

    fn open() -> *mut FILE {
        let functions = Functions {
            read: null_mut(),
            write,
            seek_and_close: [null_mut(); 2],
        };
        // SAFETY: glibc copies the functions. With no buffer, each write is made by its own thread.
        unsafe {
            let stream = fopencookie(null_mut(), c"w".as_ptr(), functions);
            if !stream.is_null() {
                libc::setbuf(stream, null_mut());
            }
            stream
        }
    }

    /// # Safety
    /// `bytes` must have that length.
    unsafe extern "C" fn write(_: *mut c_void, bytes: *const c_char, length: usize) -> isize {
        if super::keep(std::slice::from_raw_parts(bytes.cast(), length)) {
            return length as isize;
        }
        libc::write(libc::STDERR_FILENO, bytes.cast(), length).max(0)
    }
}

/// The accelerator is loaded only on Linux.
#[cfg(not(target_os = "linux"))]
mod stream {
    pub fn in_place_of_stderr<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_tells_errors_from_other_lines() {
        let lines = [
            "I0000 00:00:1.0 7 environment.cc:522] Selected adapter: llvmpipe",
            "Warning: Found no drivers!",
            "ERROR: of another logger] skipped",
            "E0000 00:00:1.0 7 delegate_webgpu.cc:238] No adapters found",
        ];
        let log = Log(lines.join("\n"));
        assert_eq!(log.adapter(), Some("llvmpipe"));
        assert_eq!(log.errors().unwrap(), "No adapters found");
        let complaints = log.complaints().unwrap();
        assert_eq!(complaints, "Found no drivers!; No adapters found");
        assert_eq!(Log(lines[..3].join("\n")).errors(), None);
    }
}
