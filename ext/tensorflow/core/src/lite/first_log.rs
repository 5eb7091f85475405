//! The first compilation in a process prints an INFO line that no setting turns off, and so does
//! the first for a GPU.

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use libloading::os::unix::Library;

use super::api;
use crate::c_table::OPEN_FLAGS;
use crate::error::Result;

static PRINTED: AtomicBool = AtomicBool::new(false);

/// Runs a trivial compilation with stderr sent to /dev/null, once. The caller should keep its other
/// threads from writing meanwhile.
pub fn silence(compile: impl FnOnce() -> Result<()>) -> Result<()> {
    if PRINTED.swap(true, Relaxed) {
        return Ok(());
    }
    let Ok(stderr) = std::io::stderr().as_fd().try_clone_to_owned() else {
        return Ok(());
    };
    let Ok(nowhere) = File::create("/dev/null") else {
        return Ok(());
    };
    // SAFETY: both descriptors are open.
    let redirect = |to: i32| unsafe { libc::dup2(to, libc::STDERR_FILENO) };
    redirect(nowhere.as_raw_fd());
    let result = compile();
    redirect(stderr.as_raw_fd());
    result
}

/// Runs `compile` with C++'s `std::cout` marked as failed, so that it prints nothing. Ruby's
/// `$stdout` is not affected.
pub fn silence_cout<T>(compile: impl FnOnce() -> T) -> T {
    const GOOD: c_int = 0;
    const FAILED: c_int = 4;
    set_cout_state(FAILED);
    let result = compile();
    set_cout_state(GOOD);
    result
}

/// `std::cout.clear(state)`, if LiteRT uses GNU's C++ library.
fn set_cout_state(state: c_int) -> Option<()> {
    const COUT: &[u8] = b"_ZSt4cout";
    const CLEAR: &[u8] = b"_ZNSt9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate";
    type Clear = unsafe extern "C" fn(*const u8, c_int);
    // SAFETY: LiteRT is loaded already, and the mangled names fix the types. `clear` belongs to a
    // virtual base, whose offset the C++ ABI keeps three words before the virtual table.
    unsafe {
        let litert = Library::open(Some(api::path()), OPEN_FLAGS).ok()?;
        let cout = *litert.get::<*const u8>(COUT).ok()?;
        let clear = *litert.get::<Clear>(CLEAR).ok()?;
        let table = *cout.cast::<*const isize>();
        clear(cout.offset(*table.sub(3)), state);
    }
    Some(())
}
