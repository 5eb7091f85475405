//! Opens the shared library, and the op libraries and device plug-ins that extend it.

pub mod decompression;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod isolation;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use libloading::os::unix::Library;
use prost::Message;

use super::api::{c, c_string, copy_text, take_buffer, Api, API};
use super::status::checked;
use crate::c_table::OPEN_FLAGS;
use crate::error::{Error, Result};
use crate::own_kernels;
use crate::process::fork_gate;
use crate::proto::ops::KernelList;

const OLDEST_VERSION: (u32, u32) = (2, 21);

pub fn is_loaded() -> bool {
    API.get().is_some()
}

/// Returns why `path` is no usable library, or `None` once it is loaded.
///
/// An unusable TensorFlow is an error instead: it stays mapped, and another would bind to its
/// symbols.
pub fn load(path: &OsStr) -> Result<Option<String>> {
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx") {
        return Err(Error::Library(
            "this CPU has no AVX instructions, which Google's builds need".into(),
        ));
    }
    // SAFETY: the user or the installer named this file as TensorFlow, whose initialisers are
    // sound.
    let library: libloading::Library = match unsafe { isolation::open(path)? } {
        Ok(library) => library.into(),
        Err(error) => return Ok(Some(error.to_string())),
    };
    // SAFETY: TF_Version has this signature in every release, and returns a static string.
    let version = unsafe {
        match library.get::<unsafe extern "C" fn() -> *const libc::c_char>(b"TF_Version") {
            Ok(version) => copy_text(version()),
            Err(_) => return Ok(Some("not a TensorFlow library".into())),
        }
    };
    if major_and_minor(&version) < OLDEST_VERSION {
        let (major, minor) = OLDEST_VERSION;
        return Err(Error::Library(format!(
            "TensorFlow {version} is too old; {major}.{minor} or later is needed"
        )));
    }
    // SAFETY: our table has the signatures of these versions' headers, and the library is never
    // unloaded.
    let api = unsafe { Api::resolve(&library) };
    let api = api.map_err(|name| Error::Library(format!("TensorFlow {version} lacks {name}")))?;
    measure_cpu_frequency(&library);
    if API.set(api).is_ok() {
        own_kernels::register()?;
    }
    fork_gate::expect_library_threads();
    Ok(None)
}

fn major_and_minor(version: &str) -> (u32, u32) {
    let mut numbers = version.split('.').map(|part| part.parse().unwrap_or(0));
    let major = numbers.next().unwrap_or(0);
    let minor = numbers.next().unwrap_or(0);
    (major, minor)
}

/// Abseil measures this once, by sleeping, on the first thread that waits for a lock. A child
/// forked during that sleep would wait forever for the answer, so we have it measured now. The name
/// holds Abseil's release, which is new with each TensorFlow.
fn measure_cpu_frequency(library: &libloading::Library) {
    for release in ["20260526", "20250814"] {
        let name = format!("_ZN4absl12lts_{release}13base_internal19NominalCPUFrequencyEv");
        // SAFETY: it is `double NominalCPUFrequency()`, which has no preconditions.
        let _ = unsafe {
            library
                .get::<unsafe extern "C" fn() -> f64>(name.as_bytes())
                .map(|measure| measure())
        };
    }
}

/// Elsewhere, a library's calls bind to its own symbols anyway.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod isolation {
    use super::*;

    /// # Safety
    /// The library's initialisers must be sound.
    pub unsafe fn open(path: &OsStr) -> Result<Result<Library, libloading::Error>> {
        Ok(Library::open(Some(path), OPEN_FLAGS))
    }
}

pub fn version() -> String {
    // SAFETY: the result is a static string.
    unsafe { copy_text(c!(TF_Version())) }
}

/// The file that the dynamic loader chose.
pub fn path() -> Option<String> {
    // SAFETY: dladdr fills in `info` on success, with a name that lives as long as the library.
    unsafe {
        let mut info = std::mem::zeroed();
        let found = libc::dladdr(API.get()?.TF_Version as *const _, &mut info) != 0;
        found.then(|| copy_text(info.dli_fname))
    }
}

/// The device type of each of the op's kernels, such as "GPU", whether or not this machine has one.
pub fn kernel_devices(op: &str) -> Result<Vec<String>> {
    let op = c_string(op)?;
    // SAFETY: the name outlives the call, whose caller owns the buffer.
    let bytes = unsafe {
        take_buffer(checked(|status| {
            c!(TF_GetRegisteredKernelsForOp(op.as_ptr(), status))
        })?)
    };
    let list = KernelList::decode(&bytes[..])
        .map_err(|error| Error::Library(format!("unreadable kernels: {error}")))?;
    Ok(list
        .kernel
        .into_iter()
        .map(|kernel| kernel.device_type)
        .collect())
}

pub fn load_ops(path: &OsStr) -> Result<()> {
    let path = c_string(path.as_bytes())?;
    // SAFETY: the path outlives the call. The handle is never freed, as ops cannot be unregistered.
    checked(|status| unsafe { c!(TF_LoadLibrary(path.as_ptr(), status)) }).map(drop)
}

pub fn load_device_plugin(path: &OsStr) -> Result<()> {
    const ENTRY_POINTS: [&[u8]; 2] = [b"SE_InitPlugin", b"TFNPD_InitPlugin"];
    // SAFETY: the user named this file as a plug-in, and no symbol is called here.
    let is_plugin = unsafe {
        let plugin = Library::open(Some(path), OPEN_FLAGS)
            .map_err(|error| Error::Library(error.to_string()))?;
        ENTRY_POINTS
            .iter()
            .any(|name| plugin.get::<*const ()>(name).is_ok())
    };
    // TensorFlow would accept any library without a word.
    if !is_plugin {
        return Err(Error::Library(format!(
            "{} is not a device plug-in",
            path.to_string_lossy()
        )));
    }
    let path = c_string(path.as_bytes())?;
    // SAFETY: as for `load_ops`.
    checked(|status| unsafe { c!(TF_LoadPluggableDeviceLibrary(path.as_ptr(), status)) }).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert_eq!(major_and_minor("2.22.0-rc1"), (2, 22));
        assert!(major_and_minor("2.9.1") < OLDEST_VERSION);
        assert!(major_and_minor("unknown") < OLDEST_VERSION);
    }

    #[test]
    fn a_file_that_is_no_library_is_passed_over_with_the_reason() {
        let folder = crate::testing::Folder::new();
        let reason = load(folder.write("text.so", b"text").as_os_str()).unwrap();
        assert!(reason.unwrap().contains("text.so"));
    }
}
