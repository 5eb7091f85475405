//! The process's GPU, which LiteRT's WebGPU accelerator reaches through Vulkan.
//!
//! All models share one device. Nothing promises that it stands two threads, so one at a time uses
//! it. It is never destroyed, and a forked child must not touch it: the driver's threads are gone.

mod fixed_sizes;
mod log;
mod setup;

use std::sync::{Mutex, OnceLock, TryLockError};

pub(super) use self::setup::Setup;
use super::api::{api, Owned, Raw};
use super::model::{self, Compiled};
use super::{accelerators, first_log, rewrite};
use crate::error::{Code, Error, Result};
use crate::locking::lock;
use crate::process::{fork_gate, gpu_drivers, Generation};
use crate::stack::on_large_stack;

/// The numbers are those of `LiteRtDelegatePrecision`.
#[derive(Clone, Copy)]
pub enum Precision {
    Half = 1,
    Float = 2,
}

/// What one compilation is for. The accelerator builds the sizes into its programs.
pub struct Task {
    pub signature: usize,
    pub shapes: Vec<Vec<i64>>,
    pub precision: Precision,
}

struct Gpu {
    environment: Owned,
    /// The accelerator's own words for it.
    adapter: String,
}

// SAFETY: the environment is used only in `exclusively`.
unsafe impl Sync for Gpu {}

/// A failure is kept too, since the accelerator looks for a device only once.
static GPU: OnceLock<Result<Gpu>> = OnceLock::new();
static FIRST_USER: OnceLock<Generation> = OnceLock::new();
static IN_USE: Mutex<()> = Mutex::new(());
/// Interpreters that were dropped while another thread had the GPU.
static DISCARDED: Mutex<Vec<Compiled>> = Mutex::new(Vec::new());

/// Opens the GPU if this is its first use, and describes it.
pub fn start() -> Result<&'static str> {
    if !super::is_loaded() {
        return Err(Error::Library("LiteRT is not loaded".into()));
    }
    Ok(&gpu()?.adapter)
}

fn gpu() -> Result<&'static Gpu> {
    if GPU.get().is_none_or(Result::is_ok) {
        refuse_after_fork()?;
    }
    match GPU.get_or_init(|| on_large_stack(open)) {
        Ok(gpu) => Ok(gpu),
        Err(Error::Library(message)) => Err(Error::Library(message.clone())),
        Err(other) => Err(Error::Status(Code::Unavailable, other.to_string())),
    }
}

fn refuse_after_fork() -> Result<()> {
    if FIRST_USER.get_or_init(Generation::current).is_inherited() {
        let message = "this process was forked after its parent had used the GPU, whose driver \
                       does not survive a fork; load GPU models only after the fork";
        return Err(Error::Status(Code::FailedPrecondition, message.into()));
    }
    Ok(())
}

/// The accelerator looks for a device in its first compilation, so it gets an empty model.
fn open() -> Result<Gpu> {
    let _in_use = lock(&IN_USE);
    fork_gate::expect_library_threads();
    gpu_drivers::note_use();
    let (opened, log) = log::capture(|| {
        let environment = model::environment()?;
        // SAFETY: it is a new environment, and only `Model` and the trial compile in it.
        unsafe { accelerators::register_with_gpu(environment.raw())? };
        let tried = first_log::silence_cout(|| compile_nothing(&environment));
        Ok::<_, Error>((environment, tried))
    });
    let (environment, tried) = opened?;
    if let Err(error) = tried {
        // Destroying it would call into a device that is only half made.
        std::mem::forget(environment);
        let reason = log.complaints().unwrap_or_else(|| error.to_string());
        return Err(Error::Status(Code::Unavailable, reason));
    }
    let adapter = log.adapter().unwrap_or_default().into();
    Ok(Gpu {
        environment,
        adapter,
    })
}

fn compile_nothing(environment: &Owned) -> Result<()> {
    let file = rewrite::empty_file();
    let options = model::options(1, Some(Precision::Float))?;
    // SAFETY: the file outlives the model, and the compilation is dropped at once.
    unsafe {
        let create = |out| {
            (api().LiteRtCreateModelFromBuffer)(environment.raw(), file.as_ptr(), file.len(), out)
        };
        let empty = Owned::new(api().LiteRtDestroyModel, create)?;
        model::compile(environment.raw(), &empty, &options).map(drop)
    }
}

/// Gives `work` the GPU's environment, with no other thread using it. Call `start` first.
pub(super) fn exclusively<T>(work: impl FnOnce(Raw) -> Result<T>) -> Result<T> {
    let gpu = gpu()?;
    let _in_use = lock(&IN_USE);
    gpu_drivers::note_use();
    drop_discarded();
    let (result, log) = log::capture(|| work(gpu.environment.raw()));
    // WebGPU tells of a refused buffer or command only in the log, and leaves wrong numbers.
    let Some(errors) = log.errors() else {
        return result;
    };
    log::capture(|| drop(result));
    let message = format!("the GPU failed: {errors}");
    Err(Error::Status(Code::Internal, message))
}

pub(super) fn not_for_gpu(reason: &str) -> Error {
    let message = format!("the model cannot run on the GPU: {reason}; use device: :cpu");
    Error::Status(Code::Unimplemented, message)
}

/// Never waits for the GPU, as the garbage collector calls it.
pub(super) fn discard(compiled: Compiled) {
    let mut discarded = lock(&DISCARDED);
    discarded.push(compiled);
    drop(discarded);
    let in_use = IN_USE.try_lock();
    if !matches!(in_use, Err(TryLockError::WouldBlock)) {
        drop_discarded();
    }
}

/// The caller holds `IN_USE`.
fn drop_discarded() {
    let discarded = std::mem::take(&mut *lock(&DISCARDED));
    if !discarded.is_empty() {
        log::capture(|| drop(discarded));
    }
}
