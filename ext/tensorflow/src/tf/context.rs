//! The eager context: one for each process and each cluster that it joins, never deleted.

use std::ffi::CString;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Ordering::*};
use std::sync::{Mutex, Once};

use prost::Message;
use rustc_hash::FxBuildHasher;

use super::api::{c, copy_text, TFE_Context};
use super::call::Call;
use super::proto::{Config, GpuOptions};
use super::status::checked;
use crate::error::Result;

/// TensorFlow caches a kernel of about 2 KB for each distinct set of attrs, and never evicts one.
const MAX_CACHED_KERNELS: usize = 4096;
const FILTER_WORDS: usize = 1024;

static CURRENT: AtomicPtr<Context> = AtomicPtr::new(std::ptr::null_mut());

static KEEP_KERNELS: AtomicBool = AtomicBool::new(false);

/// The cache can only be emptied whole, which destroys whatever its kernels own. So once one owns something, it stays.
pub(super) fn keep_kernels_if_needed(call: &Call) {
    if call.keeps_state_in_kernel() {
        KEEP_KERNELS.store(true, Relaxed);
    }
}

extern "C" fn forget_parent() {
    CURRENT.store(std::ptr::null_mut(), Release);
}

/// With 0 threads, TensorFlow takes one for each core.
pub(super) fn config(threads: i32) -> Config {
    Config {
        intra_op_parallelism_threads: threads,
        inter_op_parallelism_threads: threads,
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
    kernel_filter: [AtomicU64; FILTER_WORDS],
    kernel_count: AtomicUsize,
    /// Functions dropped by the garbage collector, which is no place to call into the context.
    pub(super) dropped_functions: Mutex<Vec<CString>>,
}

// SAFETY: TensorFlow's eager context is made to be shared between threads.
unsafe impl Sync for Context {}

impl Context {
    pub fn current() -> Option<&'static Self> {
        // SAFETY: it is null or a leaked box.
        unsafe { CURRENT.load(Acquire).as_ref() }
    }

    pub fn make_current(&'static self) {
        CURRENT.store(std::ptr::from_ref(self).cast_mut(), Release);
    }

    pub fn new(threads: i32, clustered: bool) -> Result<&'static Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        static WATCH_FORKS: Once = Once::new();
        WATCH_FORKS.call_once(|| {
            // SAFETY: the handler only stores to an atomic, which is safe in a forked child.
            unsafe { libc::pthread_atfork(None, None, Some(forget_parent)) };
        });
        let config = config(threads).encode_to_vec();
        // SAFETY: the options and the config outlive the calls that read them.
        let raw = unsafe {
            let options = c!(TFE_NewContextOptions());
            let raw = checked(|status| {
                c!(TFE_ContextOptionsSetConfig(options, config.as_ptr().cast(), config.len(), status))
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
            kernel_filter: [const { AtomicU64::new(0) }; FILTER_WORDS],
            kernel_count: AtomicUsize::new(0),
            dropped_functions: Mutex::default(),
        };
        context.single_device = !clustered && context.devices()?.len() == 1;
        Ok(Box::leak(Box::new(context)))
    }

    pub fn devices(&self) -> Result<Vec<String>> {
        // SAFETY: indices stay below the count, and the names are copied before the list is deleted.
        unsafe {
            let list = checked(|status| c!(TFE_ContextListDevices(self.raw, status)))?;
            let name = |index| checked(|status| c!(TF_DeviceListName(list, index, status))).map(|name| copy_text(name));
            let names = (0..c!(TF_DeviceListCount(list))).map(name).collect();
            c!(TF_DeleteDeviceList(list));
            names
        }
    }

    /// Counts a kernel, and empties TensorFlow's cache when there are too many.
    pub(super) fn note_kernel(&self, key: impl Hash) {
        let hash = FxBuildHasher.hash_one(key) as usize;
        let (word, bit) = (&self.kernel_filter[hash / 64 % FILTER_WORDS], 1 << (hash % 64));
        if word.load(Relaxed) & bit != 0 {
            return;
        }
        word.fetch_or(bit, Relaxed);
        if self.kernel_count.fetch_add(1, Relaxed) == MAX_CACHED_KERNELS && !KEEP_KERNELS.load(Relaxed) {
            self.kernel_filter.iter().for_each(|word| word.store(0, Relaxed));
            self.kernel_count.store(0, Relaxed);
            // SAFETY: running kernels are reference-counted, so this is safe at any time.
            unsafe { c!(TFE_ContextClearCaches(self.raw)) }
        }
    }
}
