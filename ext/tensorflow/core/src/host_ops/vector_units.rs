//! Wider vector instructions than every x86-64 CPU has.

/// Runs `work` compiled for AVX2, where the CPU has it. Only what is inlined into `work` gains, and
/// the results are the same either way, since Rust never fuses or reorders float operations.
#[inline(always)]
pub fn with_vector_units<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the CPU has the feature.
        return unsafe { with_avx2(work) };
    }
    work()
}
