//! Keeps TensorFlow's own copies of zlib, RE2, SQLite, BoringSSL, zstd and others apart from the
//! process's.
//!
//! TensorFlow exports them all, so an ordinary load would bind some of its calls to whichever copy
//! Ruby or a gem has loaded, and two versions would share one struct. RTLD_DEEPBIND makes it prefer
//! its own. But it would then also prefer glibc's malloc to a preloaded jemalloc, tcmalloc or
//! mimalloc, and free their blocks there. So in that case it is loaded through a library that we
//! make in memory, which only names the allocator and then TensorFlow.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;

use libloading::os::unix::Library;

use crate::c_table::OPEN_FLAGS;
use crate::error::{Error, Result};

/// The inner error says why this file cannot be opened.
///
/// # Safety
/// The library's initialisers must be sound.
pub unsafe fn open(path: &OsStr) -> Result<Result<Library, libloading::Error>> {
    let isolated = OPEN_FLAGS | libc::RTLD_DEEPBIND;
    let allocator = owner_of(libc::dlsym(libc::RTLD_DEFAULT, c"malloc".as_ptr()));
    let glibc = owner_of(libc::gnu_get_libc_version as *const _);
    let executable = owner_of(libc::getauxval(libc::AT_PHDR) as *const _);
    if allocator.dli_fbase == glibc.dli_fbase {
        return Ok(Library::open(Some(path), isolated));
    }
    let is_in_no_library = allocator.dli_fname.is_null();
    if is_in_no_library || allocator.dli_fbase == executable.dli_fbase {
        return refuse_known_clashes().map(|()| Library::open(Some(path), OPEN_FLAGS));
    }
    let allocator_path = CStr::from_ptr(allocator.dli_fname).to_bytes();
    let list =
        in_memory(&library_that_needs(&[allocator_path, path.as_bytes()])).map_err(|error| {
            Error::Library(format!("cannot load it beside another malloc: {error}"))
        })?;
    let library = Library::open(
        Some(format!("/proc/self/fd/{}", list.as_raw_fd())),
        isolated,
    );
    // The loader knows a library by its path, so no other may get this descriptor's number.
    std::mem::forget(list);
    Ok(library)
}

fn owner_of(address: *const libc::c_void) -> libc::Dl_info {
    // SAFETY: dladdr only looks the address up, and leaves the zeros if it belongs to no library.
    unsafe {
        let mut info = std::mem::zeroed();
        libc::dladdr(address, &mut info);
        info
    }
}

/// No library can name an allocator that is linked into the Ruby executable, so there nothing is
/// kept apart.
fn refuse_known_clashes() -> Result<()> {
    // SAFETY: the address is only compared.
    let has_re2 =
        unsafe { !libc::dlsym(libc::RTLD_DEFAULT, c"_ZN3re23RE2D1Ev".as_ptr()).is_null() };
    if has_re2 {
        let message = "libre2 is loaded, and Ruby has its own malloc; \
                       call Tf.library_version before requiring grpc or re2";
        return Err(Error::Library(message.into()));
    }
    Ok(())
}

fn in_memory(bytes: &[u8]) -> std::io::Result<File> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"tensorflow-ruby".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor == -1 {
        return Err(std::io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open, and has no other owner.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(bytes).map(|()| file)
}

/// A 64-bit ELF shared library with no code and no symbols, which depends on these in this order.
fn library_that_needs(paths: &[&[u8]]) -> Vec<u8> {
    const HEADER: u64 = 64;
    const SEGMENT: u64 = 56;
    const SYMBOL: u64 = 24;
    const DT_NEEDED: u64 = 1;
    const DT_STRTAB: u64 = 5;
    const DT_SYMTAB: u64 = 6;
    const DT_STRSZ: u64 = 10;
    const DT_SYMENT: u64 = 11;

    let mut names = vec![0];
    let mut entries = Vec::new();
    for path in paths {
        entries.push([DT_NEEDED, names.len() as u64]);
        names.extend([path, &b"\0"[..]].concat());
    }
    // After the header come three segments, the empty first symbol, the entries and the names.
    let symbols_at = HEADER + 3 * SEGMENT;
    let entries_at = symbols_at + SYMBOL;
    let names_at = entries_at + 16 * (entries.len() as u64 + 5);
    let end = names_at + names.len() as u64;
    entries.extend([[DT_STRTAB, names_at], [DT_STRSZ, names.len() as u64]]);
    entries.extend([[DT_SYMTAB, symbols_at], [DT_SYMENT, SYMBOL], [0, 0]]);

    let machine = if cfg!(target_arch = "aarch64") {
        libc::EM_AARCH64
    } else {
        libc::EM_X86_64
    };
    // Little-endian, version 1.
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    file.extend([libc::ET_DYN, machine].map(u16::to_le_bytes).concat());
    file.extend(libc::EV_CURRENT.to_le_bytes());
    // The entry point, the segments' place and the sections'; no flags; sizes and counts.
    file.extend([0, HEADER, 0].map(u64::to_le_bytes).concat());
    file.extend(0_u32.to_le_bytes());
    file.extend(
        [HEADER as u16, SEGMENT as u16, 3, 0, 0, 0]
            .map(u16::to_le_bytes)
            .concat(),
    );
    // Without the last, the loader would make every stack executable.
    let segments = [
        (libc::PT_LOAD, 0..end),
        (libc::PT_DYNAMIC, entries_at..names_at),
        (libc::PT_GNU_STACK, 0..0),
    ];
    for (kind, range) in segments {
        let size = range.end - range.start;
        let alignment = if kind == libc::PT_LOAD { 1 << 16 } else { 8 };
        file.extend(
            [kind, libc::PF_R | libc::PF_W]
                .map(u32::to_le_bytes)
                .concat(),
        );
        file.extend(
            [range.start, range.start, range.start, size, size, alignment]
                .map(u64::to_le_bytes)
                .concat(),
        );
    }
    file.extend([0; SYMBOL as usize]);
    file.extend(entries.into_iter().flatten().flat_map(u64::to_le_bytes));
    file.extend(names);
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loader_takes_our_library_and_searches_what_it_needs() {
        let open = |needed: &[&[u8]]| {
            let file = in_memory(&library_that_needs(needed)).unwrap();
            let path = format!("/proc/self/fd/{}", file.as_raw_fd());
            std::mem::forget(file);
            // SAFETY: these are glibc's own libraries.
            unsafe { Library::open(Some(path), OPEN_FLAGS | libc::RTLD_DEEPBIND) }
        };
        // SAFETY: the symbol is not used.
        let has_cos = |library: Library| unsafe { library.get::<*const ()>(b"cos").is_ok() };
        assert!(has_cos(open(&[b"libc.so.6", b"libm.so.6"]).unwrap()));
        assert!(!has_cos(open(&[b"libc.so.6"]).unwrap()));
    }
}
