//! Swaps two folders in one step, which Ruby's File cannot.

use std::ffi::CString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// False where the file system cannot.
pub fn exchange(one: PathBuf, other: PathBuf) -> bool {
    let c_path = |path: PathBuf| CString::new(path.into_os_string().into_vec());
    let (Ok(one), Ok(other)) = (c_path(one), c_path(other)) else {
        return false;
    };
    // SAFETY: both paths outlive the call.
    unsafe {
        #[cfg(target_os = "macos")]
        let status = libc::renamex_np(one.as_ptr(), other.as_ptr(), libc::RENAME_SWAP);
        #[cfg(not(target_os = "macos"))]
        let status = libc::renameat2(
            libc::AT_FDCWD,
            one.as_ptr(),
            libc::AT_FDCWD,
            other.as_ptr(),
            libc::RENAME_EXCHANGE,
        );
        status == 0
    }
}
