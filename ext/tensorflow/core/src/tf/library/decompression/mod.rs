//! A TensorFlow file system in which `ruby.gzip://PATH` and `ruby.zlib://PATH` are the file PATH,
//! decompressed.
//!
//! TensorFlow's own reader takes the end of the file for the end of the data, so a cut-off file
//! just ends early. The structs here follow
//! tensorflow/c/experimental/filesystem/filesystem_interface.h.

mod file;

use std::ffi::{c_char, c_int, c_void, CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null;
use std::sync::Mutex;

use self::file::{CompressedFile, Format};
use crate::error::{invalid, Code, Error, Result};
use crate::locking::lock;
use crate::tf::api::{c, c_string, TF_Status};
use crate::tf::status::{self, checked};

const SCHEMES: [(&CStr, Format); 2] = [(c"ruby.gzip", Format::Gzip), (c"ruby.zlib", Format::Zlib)];

/// `TF_RandomAccessFile`.
#[repr(C)]
struct OpenFile(*mut Mutex<CompressedFile>);

/// `TF_RandomAccessFileOps`.
#[repr(C)]
struct FileOps {
    cleanup: unsafe extern "C" fn(*mut OpenFile),
    read: unsafe extern "C" fn(*const OpenFile, u64, usize, *mut u8, *mut TF_Status) -> i64,
}

/// The start of `TF_FilesystemOps`. TensorFlow takes the rest for absent.
#[repr(C)]
struct FilesystemOps {
    init: extern "C" fn(*mut c_void, *mut TF_Status),
    cleanup: extern "C" fn(*mut c_void),
    new_random_access_file:
        unsafe extern "C" fn(*const c_void, *const c_char, *mut OpenFile, *mut TF_Status),
    absent: [Option<extern "C" fn()>; 15],
    translate_name: unsafe extern "C" fn(*const c_void, *const c_char) -> *mut c_char,
}

/// Four fields that `TF_FilesystemPluginOps` has for each table of functions.
#[repr(C)]
struct Table<T> {
    abi: c_int,
    api: c_int,
    size: usize,
    functions: *const T,
}

/// `TF_FilesystemPluginOps`.
#[repr(C)]
struct SchemeOps {
    scheme: *const c_char,
    filesystem: Table<FilesystemOps>,
    random_access_file: Table<FileOps>,
    writable_file: Table<c_void>,
    read_only_memory_region: Table<c_void>,
}

/// `TF_FilesystemPluginInfo`.
#[repr(C)]
struct PluginInfo {
    num_schemes: usize,
    ops: *const SchemeOps,
    allocate: unsafe extern "C" fn(usize) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
}

/// Call it once. TensorFlow takes a file system only from a shared library, so it is given this
/// one.
pub fn register() -> Result<()> {
    // SAFETY: dladdr fills in `info` on success, with a name that lives as long as this library.
    unsafe {
        let mut info = std::mem::zeroed();
        if libc::dladdr(register as *const _, &mut info) == 0 {
            return Err(Error::Library(
                "the extension cannot find its own file".into(),
            ));
        }
        checked(|status| c!(TF_RegisterFilesystemPlugin(info.dli_fname, status)))
    }
}

/// TensorFlow finds this by name. It copies the tables, and then frees each of them and each scheme
/// with `free`.
///
/// # Safety
/// `info` must be writable.
#[no_mangle]
unsafe extern "C" fn TF_InitPlugin(info: *mut PluginInfo) {
    extern "C" fn init(_: *mut c_void, _: *mut TF_Status) {}
    extern "C" fn cleanup(_: *mut c_void) {}

    let schemes = SCHEMES.map(|(scheme, _)| SchemeOps {
        scheme: libc::strdup(scheme.as_ptr()),
        filesystem: Table::of(FilesystemOps {
            init,
            cleanup,
            new_random_access_file: open,
            absent: [None; 15],
            translate_name: keep_whole_name,
        }),
        random_access_file: Table::of(FileOps {
            cleanup: close,
            read,
        }),
        writable_file: Table::ABSENT,
        read_only_memory_region: Table::ABSENT,
    });
    let ops = malloced(schemes).cast();
    info.write(PluginInfo {
        num_schemes: SCHEMES.len(),
        ops,
        allocate: libc::malloc,
        free: libc::free,
    });
}

impl<T> Table<T> {
    const ABSENT: Self = Self {
        abi: 0,
        api: 0,
        size: 0,
        functions: null(),
    };

    fn of(functions: T) -> Self {
        Self {
            size: size_of::<T>(),
            functions: malloced(functions),
            ..Self::ABSENT
        }
    }
}

fn malloced<T>(value: T) -> *const T {
    // SAFETY: the block is large enough, and malloc aligns it for any of the structs above.
    unsafe {
        let block = libc::malloc(size_of::<T>()).cast::<T>();
        assert!(!block.is_null(), "out of memory");
        block.write(value);
        block
    }
}

/// Without this, TensorFlow would drop the scheme and tidy the path.
///
/// # Safety
/// `name` must be a C string.
unsafe extern "C" fn keep_whole_name(_: *const c_void, name: *const c_char) -> *mut c_char {
    libc::strdup(name)
}

/// # Safety
/// `name` must be a C string, `file` writable and `status` live.
unsafe extern "C" fn open(
    _: *const c_void,
    name: *const c_char,
    file: *mut OpenFile,
    status: *mut TF_Status,
) {
    match open_by_name(CStr::from_ptr(name).to_bytes()) {
        Ok(opened) => file.write(OpenFile(Box::into_raw(Box::new(Mutex::new(opened))))),
        Err(error) => report(status, &error),
    }
}

fn open_by_name(name: &[u8]) -> Result<CompressedFile> {
    for (scheme, format) in SCHEMES {
        if let Some(path) = name
            .strip_prefix(scheme.to_bytes())
            .and_then(|rest| rest.strip_prefix(b"://"))
        {
            return CompressedFile::open(Path::new(OsStr::from_bytes(path)), format);
        }
    }
    Err(invalid!(
        "{} does not name a compressed file",
        String::from_utf8_lossy(name)
    ))
}

/// # Safety
/// `open` must have filled in `file`, which must not be used again.
unsafe extern "C" fn close(file: *mut OpenFile) {
    drop(Box::from_raw((*file).0));
}

/// Returns how many bytes it wrote to `out`. TensorFlow learns of the end from an OutOfRange
/// status.
///
/// # Safety
/// `file` must be open, `out` must have room for `length` bytes, and `status` must be live.
unsafe extern "C" fn read(
    file: *const OpenFile,
    offset: u64,
    length: usize,
    out: *mut u8,
    status: *mut TF_Status,
) -> i64 {
    let mut file = lock(&*(*file).0);
    match file.read(offset, length) {
        Ok(bytes) => {
            out.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            if bytes.len() < length {
                report(
                    status,
                    &Error::Status(Code::OutOfRange, "the end of the file".into()),
                );
            }
            bytes.len() as i64
        }
        Err(error) => {
            report(status, &error);
            0
        }
    }
}

/// # Safety
/// `status` must be live.
unsafe fn report(status: *mut TF_Status, error: &Error) {
    let code = match error {
        Error::Status(code, _) => *code,
        _ => Code::Internal,
    };
    let message = c_string(error.to_string()).unwrap_or_default();
    c!(TF_SetStatus(status, status::number(code), message.as_ptr()));
}
