//! The mechanics of loading, starting and forking. lib/tensorflow/dispatch/runtime.rb decides when.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use magnus::{function, prelude::*, RModule, RString, Ruby, Value};

use super::{constant, ops};
use crate::error::{Error, Result};
use crate::tf::{cluster, context::Context, library};
use crate::vm::gvl::{self, without_gvl};
use crate::vm::values::with_bytes;
use crate::vm::{fork, pause};

/// Set while the hooks for a new context run, so that other threads wait for them.
static STARTING: AtomicBool = AtomicBool::new(false);

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("load_library", function!(load_library, 1))?;
    native.define_singleton_method("library_version", function!(library_version, 0))?;
    native.define_singleton_method("library_path", function!(library::path, 0))?;
    native.define_singleton_method("start_context", function!(start_context, 1))?;
    native.define_singleton_method("starting=", function!(|flag: bool| STARTING.store(flag, Relaxed), 1))?;
    native.define_singleton_method("started?", function!(|| Context::current().is_some(), 0))?;
    native.define_singleton_method("serve", function!(serve, 1))?;
    native.define_singleton_method("join_cluster", function!(join_cluster, 3))?;
    native.define_singleton_method("devices", function!(devices, 0))?;
    native.define_singleton_method("load_op_library", function!(load_op_library, 1))?;
    native.define_singleton_method("load_device_plugin", function!(load_device_plugin, 1))?;
    native.define_singleton_method("register_decompression", function!(register_decompression, 0))?;
    native.define_singleton_method("pause_functions", function!(pause::pause, 0))?;
    native.define_singleton_method("resume_functions", function!(pause::resume, 0))?;
    native.define_singleton_method("kernel_devices", function!(kernel_devices, 1))?;
    native.define_singleton_method("begin_fork", function!(gvl::begin_fork, 0))?;
    native.define_singleton_method("end_fork", function!(gvl::end_fork, 1))?;
    native.define_singleton_method("fork_waiting?", function!(gvl::fork_is_waiting, 0))?;
    native.define_singleton_method("idle?", function!(gvl::is_idle, 0))
}

/// This process's context. The first call loads the library; the first after a fork makes a new context.
#[inline]
pub fn context(ruby: &Ruby) -> Result<&'static Context> {
    Context::current().filter(|_| !STARTING.load(Relaxed)).map_or_else(|| start(ruby), Ok)
}

#[cold]
fn start(ruby: &Ruby) -> Result<&'static Context> {
    constant::<RModule>(ruby, "Runtime")?.funcall::<_, _, Value>("start", ())?;
    Context::current().ok_or_else(not_loaded)
}

fn not_loaded() -> Error {
    Error::Library("the TensorFlow library is not loaded".into())
}

fn when_loaded<T>(ruby: &Ruby, work: impl FnOnce() -> Result<T>) -> Result<T> {
    if !library::is_loaded() {
        return Err(not_loaded());
    }
    without_gvl(ruby, work)?
}

fn load_library(ruby: &Ruby, path: PathBuf) -> Result<Option<String>> {
    let refusal = without_gvl(ruby, || library::load(path.as_os_str()))??;
    if refusal.is_none() {
        fork::watch();
    }
    Ok(refusal)
}

fn library_version(ruby: &Ruby) -> Result<String> {
    context(ruby).map(|_| library::version())
}

fn start_context(ruby: &Ruby, threads: i32) -> Result<()> {
    when_loaded(ruby, || Context::new(threads, false).map(Context::make_current))
}

fn serve(ruby: &Ruby, server_def: RString) -> Result<()> {
    let bytes = with_bytes(server_def, <[u8]>::to_vec);
    when_loaded(ruby, || cluster::serve(&bytes))
}

fn join_cluster(ruby: &Ruby, server_def: RString, threads: i32, milliseconds: u64) -> Result<()> {
    let bytes = with_bytes(server_def, <[u8]>::to_vec);
    when_loaded(ruby, || cluster::join(bytes, threads, Duration::from_millis(milliseconds))).map(Context::make_current)
}

fn devices(ruby: &Ruby) -> Result<Vec<String>> {
    context(ruby)?.devices()
}

fn kernel_devices(ruby: &Ruby, op: String) -> Result<Vec<String>> {
    when_loaded(ruby, || library::kernel_devices(&op))
}

fn load_op_library(ruby: &Ruby, path: PathBuf) -> Result<()> {
    when_loaded(ruby, || library::load_ops(path.as_os_str()))?;
    ops::forget_registry();
    Ok(())
}

fn load_device_plugin(ruby: &Ruby, path: PathBuf) -> Result<()> {
    when_loaded(ruby, || library::load_device_plugin(path.as_os_str()))
}

fn register_decompression(ruby: &Ruby) -> Result<()> {
    when_loaded(ruby, library::decompression::register)
}
