//! Advancing a block of timers and finding those that need a visit, on each vector path.
//!
//! Every path does the same IEEE addition and comparisons on each lane, so all give the same bits.
//! A lane needs a visit if its elapsed time is -1, or has reached its threshold after the addition.
//! Gaps and paused lanes hold infinities that do neither, and raise no floating-point exception.
//!
//! Unsafe code: a `Vector` is made only for instructions that the processor has, and loads and
//! stores stay within the arrays that they are given.

#![allow(unsafe_code)]

use super::lane::{FRESH, TimerColumns};
use crate::store::{BlockId, LANES, Lanes};

/// Where to begin, and where to leave the earlier times of the block that is found.
pub struct Pass<'a> {
    pub lanes: &'a mut Lanes<TimerColumns>,
    pub before: &'a mut [f32; LANES],
    pub first: BlockId,
    /// Whether to stop at the first block even if it has no lanes to visit.
    pub only_first: bool,
}

/// A block with lanes to visit.
#[derive(Clone, Copy)]
pub struct Found {
    pub block: BlockId,
    pub lanes: u64,
    /// Those of them that had not started.
    pub fresh: u64,
}

/// `WIDTH` lanes at once.
trait Simd: Copy {
    const WIDTH: usize;
    type Flags: Copy;

    unsafe fn splat(value: f32) -> Self;
    unsafe fn load(from: *const f32) -> Self;
    unsafe fn store(self, to: *mut f32);
    unsafe fn add(self, other: Self) -> Self;
    unsafe fn at_least(self, other: Self) -> Self::Flags;
    unsafe fn equal(self, other: Self) -> Self::Flags;
    unsafe fn either(a: Self::Flags, b: Self::Flags) -> Self::Flags;
    unsafe fn bits(flags: Self::Flags) -> u64;
}

/// A block whose lanes all lie below this, as in a small scene, is advanced only that far.
const FEW_LANES: usize = 16;

/// Advances blocks up to and including the first with lanes to visit. It is inlined into a function
/// for each set of instructions.
#[inline(always)]
unsafe fn advance<V: Simd>(pass: &mut Pass, dt: f32) -> Option<Found> {
    let mut id = pass.first;
    loop {
        let block = &mut pass.lanes[id];
        let (is_small, next) = (block.live() >> FEW_LANES == 0, block.next());
        let (columns, before, always) = (&mut block.columns, &mut *pass.before, pass.only_first);
        // SAFETY: the caller has the instructions.
        let found = unsafe {
            if is_small {
                advance_block::<V, FEW_LANES>(columns, dt, before, always)
            } else {
                advance_block::<V, LANES>(columns, dt, before, always)
            }
        };
        match found {
            Some((due, fresh)) => return Some(Found { block: id, lanes: due | fresh, fresh }),
            None => id = next?,
        }
    }
}

/// Advances the first `N` lanes. If any needs a visit, or `always`, it leaves their earlier times in
/// `before`, and returns those that are due and those that had not started.
#[inline(always)]
unsafe fn advance_block<V: Simd, const N: usize>(
    columns: &mut TimerColumns,
    dt: f32,
    before: &mut [f32; LANES],
    always: bool,
) -> Option<(u64, u64)> {
    // SAFETY: the caller has the instructions, and each offset is at most `LANES - WIDTH`.
    unsafe {
        let (dt, unstarted) = (V::splat(dt), V::splat(FRESH));
        let offsets = || (0..N / V::WIDTH).map(|step| step * V::WIDTH);
        let (elapsed, threshold) = (columns.elapsed.as_mut_ptr(), columns.threshold.as_ptr());
        let none = unstarted.equal(V::splat(0.0));
        let (mut any_due, mut any_fresh) = (none, none);
        for at in offsets() {
            let old = V::load(elapsed.add(at));
            any_due = V::either(any_due, old.add(dt).at_least(V::load(threshold.add(at))));
            any_fresh = V::either(any_fresh, old.equal(unstarted));
        }
        if V::bits(V::either(any_due, any_fresh)) == 0 && !always {
            for at in offsets() {
                V::load(elapsed.add(at)).add(dt).store(elapsed.add(at));
            }
            return None;
        }
        let (mut due, mut fresh) = (0, 0);
        // Hidden from the compiler, which would otherwise keep every value from the loop above for
        // this one, and spill them on the quiet path.
        let (elapsed, before) = (std::hint::black_box(elapsed), before.as_mut_ptr());
        for at in offsets() {
            let old = V::load(elapsed.add(at));
            due |= V::bits(old.add(dt).at_least(V::load(threshold.add(at)))) << at;
            old.store(before.add(at));
            old.add(dt).store(elapsed.add(at));
        }
        if V::bits(any_fresh) != 0 {
            for at in offsets() {
                fresh |= V::bits(V::load(before.add(at)).equal(unstarted)) << at;
            }
        }
        Some((due, fresh))
    }
}

/// Writes `Simd` for one register type, from an expression for each operation.
macro_rules! simd {
    ($type:ty, $width:expr, $flags:ty, $splat:expr, $load:expr, $store:expr, $add:expr,
     $at_least:expr, $equal:expr, $either:expr, $bits:expr) => {
        #[allow(unsafe_op_in_unsafe_fn, clippy::redundant_closure_call)]
        impl Simd for $type {
            const WIDTH: usize = $width;
            type Flags = $flags;
            #[inline(always)]
            unsafe fn splat(value: f32) -> Self {
                $splat(value)
            }
            #[inline(always)]
            unsafe fn load(from: *const f32) -> Self {
                $load(from)
            }
            #[inline(always)]
            unsafe fn store(self, to: *mut f32) {
                $store(to, self)
            }
            #[inline(always)]
            unsafe fn add(self, other: Self) -> Self {
                $add(self, other)
            }
            #[inline(always)]
            unsafe fn at_least(self, other: Self) -> $flags {
                $at_least(self, other)
            }
            #[inline(always)]
            unsafe fn equal(self, other: Self) -> $flags {
                $equal(self, other)
            }
            #[inline(always)]
            unsafe fn either(a: $flags, b: $flags) -> $flags {
                $either(a, b)
            }
            #[inline(always)]
            unsafe fn bits(flags: $flags) -> u64 {
                $bits(flags) as u64
            }
        }
    };
}

simd!(
    f32,
    1,
    bool,
    f32::from,
    std::ptr::read,
    std::ptr::write,
    std::ops::Add::add,
    |a, b| a >= b,
    |a, b| a == b,
    |a, b| a | b,
    u8::from
);

#[derive(Clone, Copy)]
pub struct Vector(unsafe fn(&mut Pass, f32) -> Option<Found>);

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    use super::{Found, Pass, Simd, advance};
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    simd!(
        __m128,
        4,
        __m128,
        _mm_set1_ps,
        _mm_loadu_ps,
        _mm_storeu_ps,
        _mm_add_ps,
        _mm_cmpge_ps,
        _mm_cmpeq_ps,
        _mm_or_ps,
        _mm_movemask_ps
    );
    simd!(
        __m256,
        8,
        __m256,
        _mm256_set1_ps,
        _mm256_loadu_ps,
        _mm256_storeu_ps,
        _mm256_add_ps,
        _mm256_cmp_ps::<_CMP_GE_OQ>,
        _mm256_cmp_ps::<_CMP_EQ_OQ>,
        _mm256_or_ps,
        _mm256_movemask_ps
    );

    simd!(
        __m512,
        16,
        __mmask16,
        _mm512_set1_ps,
        _mm512_loadu_ps,
        _mm512_storeu_ps,
        _mm512_add_ps,
        _mm512_cmp_ps_mask::<_CMP_GE_OQ>,
        _mm512_cmp_ps_mask::<_CMP_EQ_OQ>,
        |a, b| a | b,
        u16::from
    );

    #[target_feature(enable = "avx512f")]
    pub unsafe fn avx512(pass: &mut Pass, dt: f32) -> Option<Found> {
        // SAFETY: the caller has AVX-512.
        unsafe { advance::<__m512>(pass, dt) }
    }

    #[target_feature(enable = "sse2")]
    pub unsafe fn sse2(pass: &mut Pass, dt: f32) -> Option<Found> {
        // SAFETY: the caller has SSE2.
        unsafe { advance::<__m128>(pass, dt) }
    }

    #[target_feature(enable = "avx2")]
    pub unsafe fn avx2(pass: &mut Pass, dt: f32) -> Option<Found> {
        // SAFETY: the caller has AVX2.
        unsafe { advance::<__m256>(pass, dt) }
    }
}

// Not on 32-bit ARM, whose NEON flushes denormals to zero and so would give other bits.
#[cfg(target_arch = "aarch64")]
mod arm {
    use super::Simd;
    use std::arch::aarch64::*;

    simd!(
        float32x4_t,
        4,
        uint32x4_t,
        vdupq_n_f32,
        vld1q_f32,
        vst1q_f32,
        vaddq_f32,
        vcgeq_f32,
        vceqq_f32,
        vorrq_u32,
        |flags| vaddvq_u32(vandq_u32(flags, vld1q_u32([1, 2, 4, 8].as_ptr())))
    );
}

impl Vector {
    pub const PLAIN: Self = Self(advance::<f32>);

    pub fn sse2() -> Option<Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if is_x86_feature_detected!("sse2") {
            return Some(Self(x86::sse2));
        }
        None
    }

    pub fn avx2() -> Option<Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if is_x86_feature_detected!("avx2") {
            return Some(Self(x86::avx2));
        }
        None
    }

    pub fn avx512() -> Option<Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if is_x86_feature_detected!("avx512f") {
            return Some(Self(x86::avx512));
        }
        None
    }

    pub fn neon() -> Option<Self> {
        #[cfg(target_arch = "aarch64")]
        if cfg!(target_feature = "neon") {
            return Some(Self(advance::<std::arch::aarch64::float32x4_t>));
        }
        None
    }

    pub fn best() -> Self {
        Self::avx512()
            .or_else(Self::avx2)
            .or_else(Self::sse2)
            .or_else(Self::neon)
            .unwrap_or(Self::PLAIN)
    }

    #[inline]
    pub(super) fn advance(self, pass: &mut Pass, dt: f32) -> Option<Found> {
        // SAFETY: the constructors checked for the instructions.
        unsafe { self.0(pass, dt) }
    }
}
