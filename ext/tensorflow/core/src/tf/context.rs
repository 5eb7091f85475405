//! The eager context: one for each process and each cluster that it joins, never deleted.

use std::ffi::CString;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use prost::Message;
use rustc_hash::FxBuildHasher;

use super::api::{c, copy_text, TFE_Context};
use super::call::Call;
use super::status::checked;
use crate::error::{Code, Error, Result};
use crate::process::{gpu_drivers, Generation, ProcessLocal};
use crate::proto::config::{ConfigProto, GpuOptions};

/// TensorFlow caches a kernel of about 2 KB for each distinct set of attrs, and never evicts one.
const MAX_CACHED_KERNELS: usize = 4096;
const SEEN_KERNELS_WORDS: usize = 1024;

static CURRENT: ProcessLocal<&'static Context> = ProcessLocal::empty();

static KEEP_KERNELS: AtomicBool = AtomicBool::new(false);

/// The process whose context has a GPU.
static GPU_USER: OnceLock<Generation> = OnceLock::new();

/// Whether an ancestor's context had a GPU. CUDA does not survive a fork, and TensorFlow aborts
/// when it finds that out, which even making a context does.
pub(super) fn has_lost_gpu() -> bool {
    GPU_USER.get().is_some_and(|user| user.is_inherited())
}

pub(super) fn refuse_after_losing_gpu() -> Result<()> {
    if has_lost_gpu() {
        let message = "this process was forked after its parent had used TensorFlow with a GPU, \
                       whose driver does not survive a fork; use TensorFlow only after the fork, \
                       or hide the GPU with CUDA_VISIBLE_DEVICES=-1";
        return Err(Error::Status(Code::FailedPrecondition, message.into()));
    }
    Ok(())
}

fn note_devices(names: &[String]) {
    if names.iter().any(|name| name.contains("/device:GPU:")) {
        GPU_USER.get_or_init(Generation::current);
        gpu_drivers::note_use();
    }
}

/// The cache can only be emptied whole, which destroys whatever its kernels own. So once a kernel
/// owns state, the cache is never emptied.
pub(super) fn keep_kernels_if_needed(call: &Call) {
    if call.keeps_state_in_kernel() {
        keep_kernels();
    }
}

pub(super) fn keep_kernels() {
    KEEP_KERNELS.store(true, Relaxed);
}

/// The cores that both the affinity mask and a container's CPU quota allow. TensorFlow itself looks
/// only at the mask.
pub fn usable_cores() -> i32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as i32)
}

/// The sizes of the pool within ops and of that between ops. With 0 threads, each is what the
/// environment says, or else one for each usable core.
///
/// Every call of a function runs on the second pool, so fewer `threads` do not shrink it. Callers on
/// several threads would wait for each other.
pub fn pool_sizes(threads: i32) -> (i32, i32) {
    let asked = |variable| {
        let size = std::env::var(variable).ok()?.trim().parse().ok();
        size.filter(|&size: &i32| size > 0)
    };
    let within_ops = match threads {
        0 => asked("TF_NUM_INTRAOP_THREADS").unwrap_or_else(usable_cores),
        _ => threads,
    };
    let between_ops = asked("TF_NUM_INTEROP_THREADS").unwrap_or(usable_cores().max(threads));
    (within_ops, between_ops)
}

pub(super) fn config(threads: i32) -> ConfigProto {
    let (within_ops, between_ops) = pool_sizes(threads);
    ConfigProto {
        intra_op_parallelism_threads: within_ops,
        inter_op_parallelism_threads: between_ops,
        gpu_options: Some(GpuOptions { allow_growth: true }),
        allow_soft_placement: true,
        use_per_session_threads: false,
    }
}

pub struct Context {
    pub(super) raw: *mut TFE_Context,
    /// Unique among the contexts of this process and its ancestors, and never 0.
    pub(super) id: u32,
    pub(super) clustered: bool,
    /// Whether every op must run in the same place.
    pub(super) single_device: bool,
    /// A bit for each hash of attrs seen, so that counting kernels takes no lock.
    seen_kernels: [AtomicU64; SEEN_KERNELS_WORDS],
    kernel_count: AtomicUsize,
    /// Functions dropped by the garbage collector, which is no place to call into the context.
    pub(super) dropped_functions: Mutex<Vec<CString>>,
}

// SAFETY: TensorFlow's eager context is made to be shared between threads.
unsafe impl Sync for Context {}

impl Context {
    /// `None` at first, and again in a forked child.
    #[inline]
    pub fn current() -> Option<&'static Self> {
        CURRENT.get().copied()
    }

    /// False beside a GPU or in a cluster, where TensorFlow chooses where each op runs.
    #[inline]
    pub fn has_single_device(&self) -> bool {
        self.single_device
    }

    pub fn make_current(&'static self) {
        CURRENT.set(self);
    }

    pub fn new(threads: i32, clustered: bool) -> Result<&'static Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        refuse_after_losing_gpu()?;
        let config = config(threads).encode_to_vec();
        // SAFETY: the options and the config outlive the calls that read them.
        let raw = unsafe {
            let options = c!(TFE_NewContextOptions());
            let raw = checked(|status| {
                c!(TFE_ContextOptionsSetConfig(
                    options,
                    config.as_ptr().cast(),
                    config.len(),
                    status
                ))
            })
            .and_then(|()| checked(|status| c!(TFE_NewContext(options, status))));
            c!(TFE_DeleteContextOptions(options));
            raw?
        };
        let mut context = Self {
            raw,
            id: COUNT.fetch_add(1, Relaxed) + 1,
            clustered,
            single_device: false,
            seen_kernels: [const { AtomicU64::new(0) }; SEEN_KERNELS_WORDS],
            kernel_count: AtomicUsize::new(0),
            dropped_functions: Mutex::default(),
        };
        let devices = context.devices()?;
        note_devices(&devices);
        context.single_device = !clustered && devices.len() == 1;
        Ok(Box::leak(Box::new(context)))
    }

    pub fn devices(&self) -> Result<Vec<String>> {
        // SAFETY: indices stay below the count, and the names are copied before the list is
        // deleted.
        unsafe {
            let list = checked(|status| c!(TFE_ContextListDevices(self.raw, status)))?;
            let name = |index| {
                checked(|status| c!(TF_DeviceListName(list, index, status)))
                    .map(|name| copy_text(name))
            };
            let names = (0..c!(TF_DeviceListCount(list))).map(name).collect();
            c!(TF_DeleteDeviceList(list));
            names
        }
    }

    /// Counts a kernel, and empties TensorFlow's cache when there are too many.
    pub(super) fn note_kernel(&self, key: impl Hash) {
        let hash = FxBuildHasher.hash_one(key) as usize;
        let word = &self.seen_kernels[hash / 64 % SEEN_KERNELS_WORDS];
        let bit = 1 << (hash % 64);
        if word.load(Relaxed) & bit != 0 {
            return;
        }
        word.fetch_or(bit, Relaxed);
        let cached = self.kernel_count.fetch_add(1, Relaxed);
        if cached == MAX_CACHED_KERNELS && !KEEP_KERNELS.load(Relaxed) {
            self.seen_kernels
                .iter()
                .for_each(|word| word.store(0, Relaxed));
            self.kernel_count.store(0, Relaxed);
            // SAFETY: running kernels are reference-counted. It also frees TensorFlow 1's tensor
            // arrays, so a model with those runs in a session.
            unsafe { c!(TFE_ContextClearCaches(self.raw)) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::in_child;

    /// Each case takes a process of its own, since a GPU is never forgotten.
    fn refusals_after(device: &str) -> [u8; 2] {
        let is_refused = || u8::from(refuse_after_losing_gpu().is_err());
        // SAFETY: the children take no lock, and a refused context never reaches the library.
        unsafe {
            in_child(|| {
                note_devices(&[format!("/job:localhost/replica:0/task:0/device:{device}")]);
                let child = || u8::from(is_refused() == 1 && Context::new(1, false).is_err());
                [is_refused(), in_child(child)]
            })
        }
    }

    #[test]
    fn only_the_child_of_a_process_with_a_gpu_gets_no_context() {
        assert_eq!(refusals_after("GPU:0"), [0, 1]);
        assert_eq!(refusals_after("CPU:0"), [0, 0]);
    }
}
