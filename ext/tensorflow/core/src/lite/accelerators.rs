//! Registers LiteRT's accelerators, each after a turn of our own.
//!
//! LiteRT applies accelerators in the order of their registration, and left to itself puts its own
//! first. But the CPU's would take the ops that we have kernels for. And the GPU's prepares every
//! op before it takes any, so by then the inputs need their shapes and our last op its kernel.

use std::ffi::{c_int, c_void};
use std::path::PathBuf;

use libloading::os::unix::Library;

use crate::c_table::OPEN_FLAGS;
use crate::error::{Error, Result};
use crate::lite::access;
use crate::lite::api::{self, api, check, fetch_raw, Raw, Status};

const GPU_FILE_NAME: &str = "libLiteRtWebGpuAccelerator.so";
const DEFINITION_VERSION: c_int = 1;

/// `LiteRtAcceleratorDefV1`, as in litert/c/internal/litert_accelerator_def.h.
#[repr(C)]
struct Definition {
    version: c_int,
    name: unsafe extern "C" fn(Raw, *mut *const libc::c_char) -> Status,
    own_version: Raw,
    hardware: unsafe extern "C" fn(Raw, *mut c_int) -> Status,
    compiles: Raw,
    create_delegate: unsafe extern "C" fn(Raw, Raw, Raw, Raw, *mut Raw) -> Status,
    metrics: [Raw; 2],
    buffer_functions: [Raw; 6],
    device_tag: c_int,
    queue_tag: c_int,
    buffer_type_count: usize,
    buffer_types: [c_int; 16],
}

/// # Safety
/// `environment` must be live and have no accelerators.
pub(super) unsafe fn register_cpu(environment: Raw) -> Result<()> {
    access::register(environment)?;
    register_one(environment, cpu_definition()?)
}

/// # Safety
/// As for `register_cpu`.
pub(super) unsafe fn register_with_gpu(environment: Raw) -> Result<()> {
    let gpu = gpu_definition()?;
    access::register(environment)?;
    register_one(environment, gpu)?;
    // In its second turn ours sees what the GPU has taken, before the CPU takes the rest.
    register_cpu(environment)
}

fn gpu_path() -> PathBuf {
    api::path().with_file_name(GPU_FILE_NAME)
}

fn gpu_definition() -> Result<&'static Definition> {
    // SAFETY: it comes with LiteRT, and that symbol is its definition. It is never unloaded.
    unsafe { definition_at(symbol(gpu_path(), "LiteRtAcceleratorImpl")?) }
}

fn cpu_definition() -> Result<&'static Definition> {
    // SAFETY: LiteRT is loaded for good, and that symbol points to a definition.
    unsafe {
        let pointer = symbol(api::path(), "LiteRtStaticLinkedAcceleratorCpuDef")?;
        definition_at(*pointer.cast())
    }
}

/// # Safety
/// The library's initialisers must be sound.
unsafe fn symbol(path: PathBuf, name: &str) -> Result<*const c_void> {
    let found = Library::open(Some(path), OPEN_FLAGS)
        .and_then(|library| library.get::<*const c_void>(name.as_bytes()));
    let symbol = found.map_err(|error| Error::Library(error.to_string()))?;
    Ok(*symbol)
}

/// # Safety
/// `address` must be that of a definition of some version, which lives for good.
unsafe fn definition_at(address: *const c_void) -> Result<&'static Definition> {
    if address.cast::<c_int>().as_ref() != Some(&DEFINITION_VERSION) {
        let message = "an accelerator is from another version of LiteRT";
        return Err(Error::Library(message.into()));
    }
    Ok(&*address.cast())
}

/// As LiteRT's own `RegisterAcceleratorFromDef`, which it does not export.
///
/// # Safety
/// `environment` must be live.
unsafe fn register_one(environment: Raw, own: &Definition) -> Result<()> {
    let api = api();
    let new = fetch_raw(|out| (api.LiteRtCreateAccelerator)(out))?;
    check((api.LiteRtSetAcceleratorGetName)(new, own.name))?;
    check((api.LiteRtSetAcceleratorGetVersion)(new, own.own_version))?;
    let set_hardware = api.LiteRtSetAcceleratorGetHardwareSupport;
    check(set_hardware(new, own.hardware))?;
    check((api.LiteRtSetDelegateFunction)(new, own.create_delegate))?;
    let set_compiles = api.LiteRtSetIsAcceleratorDelegateResponsibleForJitCompilation;
    check(set_compiles(new, own.compiles))?;
    let add = api.LiteRtRegisterAccelerator;
    let no_data = std::ptr::null_mut();
    check(add(environment, new, no_data, access::do_not_free))?;

    let [create, destroy, lock, unlock, clear, import] = own.buffer_functions;
    for &buffer_type in own.buffer_types.iter().take(own.buffer_type_count) {
        check((api.LiteRtRegisterTensorBufferHandlers)(
            environment,
            buffer_type,
            create,
            destroy,
            lock,
            unlock,
            clear,
            import,
            own.device_tag,
            own.queue_tag,
        ))?;
    }
    Ok(())
}
