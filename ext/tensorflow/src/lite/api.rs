//! The part of LiteRT's C API that we call, as of its version 2.1.6.

use std::ffi::{c_char, c_int, c_void, CStr, OsStr};
use std::sync::OnceLock;

use libloading::os::unix::Library;
use tensorflow::Code;

use crate::c_table::{functions, OPEN_FLAGS};
use crate::error::{invalid, Error, Result};

pub const MAX_RANK: usize = 8;

/// Any of LiteRT's opaque handles.
pub type Raw = *mut c_void;
type Status = c_int;
type Text = *const c_char;

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Layout {
    /// Seven bits of rank, and a flag for strides.
    bits: u32,
    dims: [i32; MAX_RANK],
    strides: [u32; MAX_RANK],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TensorType {
    pub element: c_int,
    pub layout: Layout,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Quantization {
    pub scale: f32,
    pub zero_point: i64,
}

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

    LiteRtGetNumModelSubgraphs(Raw, *mut usize) -> Status;
    LiteRtGetModelSubgraph(Raw, usize, *mut Raw) -> Status;
    LiteRtGetNumSubgraphOps(Raw, *mut usize) -> Status;
    LiteRtGetSubgraphOp(Raw, usize, *mut Raw) -> Status;
    LiteRtGetCustomCode(Raw, *mut Text) -> Status;
    LiteRtGetNumModelSignatures(Raw, *mut usize) -> Status;
    LiteRtGetModelSignature(Raw, usize, *mut Raw) -> Status;
    LiteRtGetSignatureKey(Raw, *mut Text) -> Status;
    LiteRtGetNumSignatureInputs(Raw, *mut usize) -> Status;
    LiteRtGetSignatureInputName(Raw, usize, *mut Text) -> Status;
    LiteRtGetSignatureInputTensorByIndex(Raw, usize, *mut Raw) -> Status;
    LiteRtGetNumSignatureOutputs(Raw, *mut usize) -> Status;
    LiteRtGetSignatureOutputName(Raw, usize, *mut Text) -> Status;
    LiteRtGetSignatureOutputTensorByIndex(Raw, usize, *mut Raw) -> Status;
    LiteRtGetTensorName(Raw, *mut Text) -> Status;
    LiteRtGetRankedTensorType(Raw, *mut TensorType) -> Status;
    LiteRtGetPerTensorQuantization(Raw, *mut Quantization) -> Status;

    LiteRtCreateOptions(*mut Raw) -> Status;
    LiteRtDestroyOptions(Raw);
    LiteRtSetOptionsHardwareAccelerators(Raw, c_int) -> Status;
    LiteRtCreateOpaqueOptions(Text, Raw, unsafe extern "C" fn(Raw), *mut Raw) -> Status;
    LiteRtAddOpaqueOptions(Raw, Raw) -> Status;

    LiteRtCreateCompiledModel(Raw, Raw, Raw, *mut Raw) -> Status;
    LiteRtDestroyCompiledModel(Raw);
    LiteRtCompiledModelGetErrorMessages(Raw, *mut *mut c_char) -> Status;
    LiteRtCompiledModelClearErrors(Raw) -> Status;
    LiteRtCompiledModelResizeInputTensorNonStrict(Raw, usize, usize, *const i32, usize) -> Status;
    LiteRtGetCompiledModelInputTensorLayout(Raw, usize, usize, *mut Layout) -> Status;
    LiteRtGetCompiledModelOutputTensorLayouts(Raw, usize, usize, *mut Layout, bool) -> Status;
    LiteRtRunCompiledModel(Raw, usize, usize, *const Raw, usize, *const Raw) -> Status;

    LiteRtCreateTensorBufferFromHostMemory(*const TensorType, Raw, usize, Raw, *mut Raw) -> Status;
    LiteRtDestroyTensorBuffer(Raw);
}

static API: OnceLock<Api> = OnceLock::new();

pub fn is_loaded() -> bool {
    API.get().is_some()
}

/// Returns why `path` was passed over, or `None` once it is loaded.
pub fn load(path: &OsStr) -> Option<String> {
    // SAFETY: the user or the installer named this file as LiteRT, whose initialisers are sound.
    let library = unsafe { Library::open(Some(path), OPEN_FLAGS) }.map_err(|error| error.to_string());
    let api = library.and_then(|library| Api::resolve(&library.into()).map_err(|name| format!("lacks {name}")));
    api.map(|api| API.get_or_init(|| api)).err()
}

pub(super) fn api() -> &'static Api {
    API.get().expect("LiteRT is loaded")
}

pub(super) fn check(status: Status) -> Result<()> {
    match status {
        0 => Ok(()),
        2 => Err(Error::Status(Code::ResourceExhausted, "LiteRT ran out of memory".into())),
        _ => Err(invalid!("LiteRT failed with status {status}")),
    }
}

/// What a C call writes to its last argument.
pub(super) fn fetch<T: Copy>(empty: T, call: impl FnOnce(*mut T) -> Status) -> Result<T> {
    let mut value = empty;
    check(call(&mut value)).map(|()| value)
}

pub(super) fn fetch_raw(call: impl FnOnce(*mut Raw) -> Status) -> Result<Raw> {
    fetch(std::ptr::null_mut(), call)
}

/// # Safety
/// On success, `call` must write a pointer to a NUL-terminated string.
pub(super) unsafe fn fetch_text(call: impl FnOnce(*mut Text) -> Status) -> Result<String> {
    fetch(c"".as_ptr(), call).map(|text| CStr::from_ptr(text).to_string_lossy().into_owned())
}

/// A handle with the function that destroys it.
pub(super) struct Owned(pub Raw, unsafe extern "C" fn(Raw));

// SAFETY: LiteRT's objects may move between threads.
unsafe impl Send for Owned {}

impl Owned {
    /// # Safety
    /// `destroy` must be the destructor of what `create` makes.
    pub unsafe fn new(destroy: unsafe extern "C" fn(Raw), create: impl FnOnce(*mut Raw) -> Status) -> Result<Self> {
        fetch_raw(create).map(|raw| Self(raw, destroy))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: we own the handle.
        unsafe { self.1(self.0) }
    }
}

impl Layout {
    pub fn dims(&self) -> &[i32] {
        &self.dims[..MAX_RANK.min(self.bits as usize & 0x7f)]
    }
}

impl Setting {
    pub(super) const ONLY_THE_CPU: Self = Self { tag: 24, padding: 0, kind: 2, value: 1 };
    pub(super) const SILENT: Self = Self { tag: 25, padding: 0, kind: 2, value: 4 };
}
