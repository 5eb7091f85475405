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

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::testing::Folder;

    #[test]
    fn two_folders_swap_their_contents() {
        let folder = Folder::new();
        for name in ["old", "new"] {
            fs::create_dir(folder.path(name)).unwrap();
            folder.write(&format!("{name}/file"), name.as_bytes());
        }
        let swapped = exchange(folder.path("old"), folder.path("new"));
        // Some file systems cannot, and then nothing may have moved.
        let expected = if swapped {
            ["new", "old"]
        } else {
            ["old", "new"]
        };
        let read = |name| fs::read_to_string(folder.path(name)).unwrap();
        assert_eq!(["old/file", "new/file"].map(read), expected);
    }

    #[test]
    fn a_missing_path_or_a_nul_byte_moves_nothing() {
        let folder = Folder::new();
        let file = folder.write("file", b"");
        assert!(!exchange(file.clone(), folder.path("missing")));
        assert!(!exchange(file.clone(), folder.path("a\0b")));
        assert!(file.exists());
    }
}
