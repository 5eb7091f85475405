//! Wider vector instructions than every x86-64 CPU has.

/// Runs `work` compiled for AVX2 and FMA, where the CPU has them. Only what is inlined into `work`
/// gains. The results are the same either way, since Rust never fuses or reorders float operations.
#[inline(always)]
pub fn with_vector_units<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if has_avx2_and_fma() {
        /// # Safety
        /// The CPU must have the features.
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the CPU has the features.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Whether `mul_add` is one instruction within `with_vector_units`. If not, it is very slow.
pub fn can_fuse_multiply_add() -> bool {
    #[cfg(target_arch = "x86_64")]
    return has_avx2_and_fma();
    #[cfg(not(target_arch = "x86_64"))]
    return cfg!(target_arch = "aarch64");
}

/// Asks for the memory there to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(#[allow(unused_variables)] address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is only a hint, so any address will do.
    unsafe {
        use std::arch::x86_64::{_mm_prefetch, _MM_HINT_T0};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn has_avx2_and_fma() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}
