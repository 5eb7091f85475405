//! The mechanics of loading the library and starting a context. lib/tensorflow/dispatch/runtime.rb
//! decides when.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use magnus::{function, prelude::*, RModule, RString, Ruby};
use tensorflow_core::host_ops;
use tensorflow_core::tf::context::{pool_sizes, usable_cores, Context};
use tensorflow_core::tf::{cluster, library};

use super::ops;
use crate::error::{CoreError, Error, Result};
use crate::hooks;
use crate::vm::gvl::without_gvl;
use crate::vm::{pause, strings};

/// Set while Ruby sets up a new context, so that other threads wait until it is ready.
static STARTING: AtomicBool = AtomicBool::new(false);

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("load_library", function!(load_library, 1))?;
    native.define_singleton_method("library_version", function!(library_version, 0))?;
    native.define_singleton_method("library_path", function!(library::path, 0))?;
    native.define_singleton_method("usable_cores", function!(usable_cores, 0))?;
    native.define_singleton_method("pool_sizes", function!(pool_sizes, 1))?;
    native.define_singleton_method("host_threads=", function!(host_ops::set_threads, 1))?;
    native.define_singleton_method("start_context", function!(start_context, 1))?;
    native.define_singleton_method("starting=", function!(set_starting, 1))?;
    native.define_singleton_method("started?", function!(is_started, 0))?;
    native.define_singleton_method("serve", function!(serve, 1))?;
    native.define_singleton_method("join_cluster", function!(join_cluster, 3))?;
    native.define_singleton_method("devices", function!(devices, 0))?;
    native.define_singleton_method("load_op_library", function!(load_op_library, 1))?;
    native.define_singleton_method("load_device_plugin", function!(load_device_plugin, 1))?;
    native.define_singleton_method(
        "register_decompression",
        function!(register_decompression, 0),
    )?;
    native.define_singleton_method("pause_functions", function!(pause::pause, 0))?;
    native.define_singleton_method("resume_functions", function!(pause::resume, 0))?;
    native.define_singleton_method("kernel_devices", function!(kernel_devices, 1))
}

/// This process's context. The first call loads the library; the first after a fork makes a new
/// context.
#[inline]
pub fn context(ruby: &Ruby) -> Result<&'static Context> {
    match Context::current() {
        Some(context) if !STARTING.load(Relaxed) => Ok(context),
        _ => start(ruby),
    }
}

#[cold]
fn start(ruby: &Ruby) -> Result<&'static Context> {
    hooks::get(ruby)?.start_runtime(ruby)?;
    Context::current().ok_or_else(not_loaded)
}

fn set_starting(flag: bool) {
    STARTING.store(flag, Relaxed);
}

fn is_started() -> bool {
    Context::current().is_some()
}

fn not_loaded() -> Error {
    CoreError::Library("the TensorFlow library is not loaded".into()).into()
}

/// Runs `work` without the GVL. Unlike `context`, it never loads the library itself.
fn when_loaded<T: Send>(
    ruby: &Ruby,
    work: impl FnOnce() -> Result<T, CoreError> + Send,
) -> Result<T> {
    if !library::is_loaded() {
        return Err(not_loaded());
    }
    Ok(without_gvl(ruby, work)??)
}

fn load_library(ruby: &Ruby, path: PathBuf) -> Result<Option<String>> {
    let failure = without_gvl(ruby, || library::load(path.as_os_str()))??;
    ops::forget_definitions();
    Ok(failure)
}

fn library_version(ruby: &Ruby) -> Result<String> {
    context(ruby)?;
    Ok(library::version())
}

fn start_context(ruby: &Ruby, threads: i32) -> Result<()> {
    when_loaded(ruby, || {
        Context::new(threads, false).map(Context::make_current)
    })
}

fn serve(ruby: &Ruby, server_def: RString) -> Result<()> {
    let bytes = strings::to_vec(server_def);
    when_loaded(ruby, || cluster::serve(&bytes))
}

fn join_cluster(ruby: &Ruby, server_def: RString, threads: i32, milliseconds: u64) -> Result<()> {
    let bytes = strings::to_vec(server_def);
    let timeout = Duration::from_millis(milliseconds);
    let context = when_loaded(ruby, || cluster::join(bytes, threads, timeout))?;
    context.make_current();
    Ok(())
}

fn devices(ruby: &Ruby) -> Result<Vec<String>> {
    Ok(context(ruby)?.devices()?)
}

fn kernel_devices(ruby: &Ruby, op: String) -> Result<Vec<String>> {
    when_loaded(ruby, || library::kernel_devices(&op))
}

fn load_op_library(ruby: &Ruby, path: PathBuf) -> Result<()> {
    when_loaded(ruby, || library::load_ops(path.as_os_str()))?;
    ops::forget_definitions();
    Ok(())
}

fn load_device_plugin(ruby: &Ruby, path: PathBuf) -> Result<()> {
    when_loaded(ruby, || library::load_device_plugin(path.as_os_str()))
}

fn register_decompression(ruby: &Ruby) -> Result<()> {
    when_loaded(ruby, library::decompression::register)
}
