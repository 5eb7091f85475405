//! The part of LiteRT's C API that we call, as of its version 2.1.6.

use std::ffi::{c_char, c_int, c_void, CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::os::unix::Library;

use crate::c_table::{functions, OPEN_FLAGS};
use crate::error::{invalid, Code, Error, Result};

/// Any of LiteRT's opaque handles.
pub type Raw = *mut c_void;
pub type Status = c_int;
type Text = *const c_char;
type Destructor = unsafe extern "C" fn(Raw);

pub const SUCCESS: Status = 0;
pub const INVALID_ARGUMENT: Status = 1;
const OUT_OF_MEMORY: Status = 2;
pub const INVALID_FLATBUFFER: Status = 501;

/// In a set of kinds of hardware.
pub const CPU: c_int = 1;
pub const GPU: c_int = 2;

/// An environment option whose value is an integer.
#[repr(C)]
pub struct Setting {
    tag: c_int,
    padding: c_int,
    kind: c_int,
    value: i64,
}

functions! {
    LiteRtCreateEnvironment(c_int, *const Setting, *mut Raw) -> Status;
    LiteRtDestroyEnvironment(Raw);
    LiteRtCreateModelFromBuffer(Raw, *const u8, usize, *mut Raw) -> Status;
    LiteRtDestroyModel(Raw);

    LiteRtCreateAccelerator(*mut Raw) -> Status;
    LiteRtSetAcceleratorGetName(Raw, unsafe extern "C" fn(Raw, *mut Text) -> Status) -> Status;
    LiteRtSetAcceleratorGetHardwareSupport(
        Raw, unsafe extern "C" fn(Raw, *mut c_int) -> Status
    ) -> Status;
    LiteRtSetDelegateFunction(
        Raw, unsafe extern "C" fn(Raw, Raw, Raw, Raw, *mut Raw) -> Status
    ) -> Status;
    LiteRtRegisterAccelerator(Raw, Raw, Raw, Destructor) -> Status;
    LiteRtSetAcceleratorGetVersion(Raw, Raw) -> Status;
    LiteRtSetIsAcceleratorDelegateResponsibleForJitCompilation(Raw, Raw) -> Status;
    LiteRtRegisterTensorBufferHandlers(
        Raw, c_int, Raw, Raw, Raw, Raw, Raw, Raw, c_int, c_int
    ) -> Status;
    LiteRtWrapDelegate(Raw, Destructor, *mut Raw) -> Status;

    LiteRtCreateOptions(*mut Raw) -> Status;
    LiteRtDestroyOptions(Raw);
    LiteRtSetOptionsHardwareAccelerators(Raw, c_int) -> Status;
    LiteRtCreateOpaqueOptions(Text, Raw, Destructor, *mut Raw) -> Status;
    LiteRtAddOpaqueOptions(Raw, Raw) -> Status;
    LiteRtGetOpaqueOptions(Raw, *mut Raw) -> Status;
    LiteRtFindOpaqueOptionsData(Raw, Text, *mut Raw) -> Status;

    LiteRtCreateCompiledModel(Raw, Raw, Raw, *mut Raw) -> Status;
    LiteRtDestroyCompiledModel(Raw);
    LiteRtCompiledModelGetErrorMessages(Raw, *mut *mut c_char) -> Status;
    LiteRtCompiledModelClearErrors(Raw) -> Status;
    LiteRtCompiledModelResizeInputTensorNonStrict(Raw, usize, usize, *const i32, usize) -> Status;
    LiteRtGetCompiledModelOutputTensorLayouts(Raw, usize, usize, Raw, bool) -> Status;
    LiteRtSetCompiledModelCancellationFunction(
        Raw, Raw, unsafe extern "C" fn(Raw) -> bool
    ) -> Status;
    LiteRtRunCompiledModel(Raw, usize, usize, *const Raw, usize, *const Raw) -> Status;
}

static API: OnceLock<Api> = OnceLock::new();

pub fn is_loaded() -> bool {
    API.get().is_some()
}

/// Returns why `path` is no usable library, or `None` once it is loaded.
pub fn load(path: &OsStr) -> Option<String> {
    // SAFETY: the user or the installer named this file as LiteRT, whose initialisers are sound.
    let library = match unsafe { Library::open(Some(path), OPEN_FLAGS) } {
        Ok(library) => library.into(),
        Err(error) => return Some(error.to_string()),
    };
    // SAFETY: our table has the signatures of LiteRT's headers, and the library is never unloaded.
    match unsafe { Api::resolve(&library) } {
        Ok(api) => {
            API.get_or_init(|| api);
            None
        }
        Err(name) => Some(format!("lacks {name}")),
    }
}

pub(super) fn api() -> &'static Api {
    API.get().expect("LiteRT is loaded")
}

/// The file that LiteRT was loaded from, also where the system's search found it.
pub fn path() -> PathBuf {
    // SAFETY: the address is in a library that stays loaded, whose name the loader keeps.
    let name = unsafe {
        let mut info = std::mem::zeroed();
        libc::dladdr(api().LiteRtCreateEnvironment as *const c_void, &mut info);
        CStr::from_ptr(info.dli_fname)
    };
    OsStr::from_bytes(name.to_bytes()).into()
}

pub(super) fn out_of_memory() -> Error {
    let message = "not enough memory for a Lite model";
    Error::Status(Code::ResourceExhausted, message.into())
}

pub(super) fn check(status: Status) -> Result<()> {
    match status {
        SUCCESS => Ok(()),
        OUT_OF_MEMORY => Err(out_of_memory()),
        _ => Err(invalid!("LiteRT failed with status {status}")),
    }
}

/// The handle that a C call writes to its last argument.
pub(super) fn fetch_raw(call: impl FnOnce(*mut Raw) -> Status) -> Result<Raw> {
    let mut raw = std::ptr::null_mut();
    check(call(&mut raw)).map(|()| raw)
}

/// A handle with the function that destroys it.
pub(super) struct Owned {
    raw: Raw,
    destroy: Destructor,
}

// SAFETY: LiteRT's objects may move between threads.
unsafe impl Send for Owned {}

impl Owned {
    /// # Safety
    /// `destroy` must be the destructor of what `create` makes.
    pub unsafe fn new(
        destroy: Destructor,
        create: impl FnOnce(*mut Raw) -> Status,
    ) -> Result<Self> {
        fetch_raw(create).map(|raw| Self { raw, destroy })
    }

    pub fn raw(&self) -> Raw {
        self.raw
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: we own the handle.
        unsafe { (self.destroy)(self.raw) }
    }
}

impl Setting {
    /// The kinds of accelerator that LiteRT registers by itself.
    pub(super) const NO_ACCELERATORS: Self = Self::integer(24, 0);
    /// The least severity that is logged, set above that of errors.
    pub(super) const SILENT: Self = Self::integer(25, 4);

    const fn integer(tag: c_int, value: i64) -> Self {
        const INTEGER: c_int = 2;
        Self {
            tag,
            padding: 0,
            kind: INTEGER,
            value,
        }
    }
}
