//! Passing over the timers that only need this tick's time added, sixteen at once.
//!
//! A timer needs a visit if its elapsed time is -1, or reaches its threshold with this tick's time.
//! Sixteen lanes are *quiet* if none of them does. Every path makes the same IEEE addition and
//! comparisons, so all give the same bits. Gaps and paused lanes count as zeros, so they raise no
//! floating-point exception.
//!
//! Unsafe code: a `Vector` is made only for instructions that the processor has, and loads and
//! stores stay within the arrays that they are given.

#![allow(unsafe_code)]

use super::lane::{FRESH, TimerColumns};
use crate::store::{BlockId, LANES, Lanes, lanes_in};

pub const WIDTH: usize = u16::BITS as usize;

type Times = [f32; WIDTH];
type TimerLanes = Lanes<TimerColumns>;
/// A block, and some of its lanes.
pub type Stretch = (BlockId, u64);

fn needs_visit(elapsed: f32, threshold: f32, dt: f32) -> bool {
    elapsed == FRESH || elapsed + dt >= threshold
}

/// The loop of every path. `advance` gets the elapsed times and thresholds of sixteen lanes, and
/// which of them run. If those are quiet, it adds the tick's time to them and returns true.
#[inline(always)] // It must be compiled with the instructions of the path that calls it.
fn pass_quiet(
    lanes: &mut TimerLanes,
    (mut id, mut allowed): Stretch,
    dt: f32,
    advance: impl Fn(&mut Times, &Times, u16) -> bool,
) -> Option<Stretch> {
    loop {
        let block = &mut lanes[id];
        let runnable = block.runnable() & allowed;
        let TimerColumns { elapsed, threshold, .. } = &mut block.columns;
        let (elapsed, threshold) = (elapsed.as_chunks_mut().0, threshold.as_chunks().0);
        for part in 0..LANES / WIDTH {
            let runs = (runnable >> (part * WIDTH)) as u16;
            let (elapsed, threshold) = (&mut elapsed[part], &threshold[part]);
            let is_quiet = match runs {
                // With a constant, the compiler leaves out the masking.
                u16::MAX => advance(elapsed, threshold, u16::MAX),
                _ => runs == 0 || advance(elapsed, threshold, runs),
            };
            if !is_quiet {
                // Where the very first timer needs a visit, the rest of the block probably does too.
                let first = runs.trailing_zeros() as usize % WIDTH;
                let is_busy = needs_visit(elapsed[first], threshold[first], dt);
                let lanes = if is_busy { u64::MAX } else { u16::MAX.into() };
                return Some((id, runnable & lanes << (part * WIDTH)));
            }
        }
        (id, allowed) = (block.next()?, u64::MAX);
    }
}

fn plain(lanes: &mut TimerLanes, from: Stretch, dt: f32) -> Option<Stretch> {
    pass_quiet(lanes, from, dt, |elapsed, threshold, runs| {
        let is_quiet =
            !lanes_in(runs.into()).any(|lane| needs_visit(elapsed[lane], threshold[lane], dt));
        if is_quiet {
            lanes_in(runs.into()).for_each(|lane| elapsed[lane] += dt);
        }
        is_quiet
    })
}

/// The bit of each lane, for turning a mask into a vector.
#[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))]
const BITS: [u32; WIDTH] =
    [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    use super::{BITS, FRESH, Stretch, TimerLanes, pass_quiet};
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx512f")]
    pub fn avx512(lanes: &mut TimerLanes, from: Stretch, dt: f32) -> Option<Stretch> {
        // SAFETY: see the top of the file.
        pass_quiet(lanes, from, dt, |elapsed, threshold, runs| unsafe {
            let old = _mm512_loadu_ps(elapsed.as_ptr());
            let masked = _mm512_maskz_mov_ps(runs, old);
            let new = _mm512_add_ps(masked, _mm512_set1_ps(dt));
            let limit = _mm512_maskz_mov_ps(runs, _mm512_loadu_ps(threshold.as_ptr()));
            let visits = _mm512_mask_cmp_ps_mask::<_CMP_GE_OQ>(runs, new, limit)
                | _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(masked, _mm512_set1_ps(FRESH));
            if visits == 0 {
                _mm512_storeu_ps(elapsed.as_mut_ptr(), _mm512_mask_blend_ps(runs, old, new));
            }
            visits == 0
        })
    }

    #[target_feature(enable = "avx2")]
    pub fn avx2(lanes: &mut TimerLanes, from: Stretch, dt: f32) -> Option<Stretch> {
        // SAFETY: see the top of the file.
        pass_quiet(lanes, from, dt, |elapsed, threshold, runs| unsafe {
            let (runs, mut visits) = (_mm256_set1_epi32(runs.into()), _mm256_setzero_ps());
            let times = [0, 8].map(|at| {
                let bits = _mm256_loadu_si256(BITS[at..].as_ptr().cast());
                let mask =
                    _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_and_si256(runs, bits), bits));
                let old = _mm256_loadu_ps(elapsed[at..].as_ptr());
                let new = _mm256_add_ps(_mm256_and_ps(old, mask), _mm256_set1_ps(dt));
                let limit = _mm256_and_ps(_mm256_loadu_ps(threshold[at..].as_ptr()), mask);
                let is_due = _mm256_cmp_ps::<_CMP_GE_OQ>(new, limit);
                let is_fresh = _mm256_cmp_ps::<_CMP_EQ_OQ>(old, _mm256_set1_ps(FRESH));
                visits = _mm256_or_ps(visits, _mm256_and_ps(_mm256_or_ps(is_due, is_fresh), mask));
                (at, _mm256_blendv_ps(old, new, mask))
            });
            let is_quiet = _mm256_movemask_ps(visits) == 0;
            if is_quiet {
                for (at, new) in times {
                    _mm256_storeu_ps(elapsed[at..].as_mut_ptr(), new);
                }
            }
            is_quiet
        })
    }

    #[target_feature(enable = "sse2")]
    pub fn sse2(lanes: &mut TimerLanes, from: Stretch, dt: f32) -> Option<Stretch> {
        // SAFETY: see the top of the file.
        pass_quiet(lanes, from, dt, |elapsed, threshold, runs| unsafe {
            let (runs, mut visits) = (_mm_set1_epi32(runs.into()), _mm_setzero_ps());
            let times = [0, 4, 8, 12].map(|at| {
                let bits = _mm_loadu_si128(BITS[at..].as_ptr().cast());
                let mask = _mm_castsi128_ps(_mm_cmpeq_epi32(_mm_and_si128(runs, bits), bits));
                let old = _mm_loadu_ps(elapsed[at..].as_ptr());
                let new = _mm_add_ps(_mm_and_ps(old, mask), _mm_set1_ps(dt));
                let limit = _mm_and_ps(_mm_loadu_ps(threshold[at..].as_ptr()), mask);
                let is_fresh = _mm_cmpeq_ps(old, _mm_set1_ps(FRESH));
                let needs_visit = _mm_or_ps(_mm_cmpge_ps(new, limit), is_fresh);
                visits = _mm_or_ps(visits, _mm_and_ps(needs_visit, mask));
                (at, _mm_or_ps(_mm_and_ps(mask, new), _mm_andnot_ps(mask, old)))
            });
            let is_quiet = _mm_movemask_ps(visits) == 0;
            if is_quiet {
                for (at, new) in times {
                    _mm_storeu_ps(elapsed[at..].as_mut_ptr(), new);
                }
            }
            is_quiet
        })
    }
}

// Not on 32-bit ARM, whose NEON flushes denormals to zero and so would give other bits.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
fn neon(lanes: &mut TimerLanes, from: Stretch, dt: f32) -> Option<Stretch> {
    use std::arch::aarch64::*;
    // SAFETY: see the top of the file.
    pass_quiet(lanes, from, dt, |elapsed, threshold, runs| unsafe {
        let (runs, zero) = (vdupq_n_u32(runs.into()), vdupq_n_f32(0.0));
        let mut visits = vdupq_n_u32(0);
        let times = [0, 4, 8, 12].map(|at| {
            let mask = vtstq_u32(runs, vld1q_u32(BITS[at..].as_ptr()));
            let old = vld1q_f32(elapsed[at..].as_ptr());
            let new = vaddq_f32(vbslq_f32(mask, old, zero), vdupq_n_f32(dt));
            let limit = vbslq_f32(mask, vld1q_f32(threshold[at..].as_ptr()), zero);
            let needs_visit = vorrq_u32(vcgeq_f32(new, limit), vceqq_f32(old, vdupq_n_f32(FRESH)));
            visits = vorrq_u32(visits, vandq_u32(needs_visit, mask));
            (at, vbslq_f32(mask, new, old))
        });
        let is_quiet = vmaxvq_u32(visits) == 0;
        if is_quiet {
            for (at, new) in times {
                vst1q_f32(elapsed[at..].as_mut_ptr(), new);
            }
        }
        is_quiet
    })
}

#[derive(Clone, Copy)]
pub struct Vector(unsafe fn(&mut TimerLanes, Stretch, f32) -> Option<Stretch>);

impl Vector {
    pub const PLAIN: Self = Self(plain);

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
            return Some(Self(neon));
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

    /// Adds `dt` to the running timers of `from` and of the blocks after it, up to the first sixteen
    /// lanes that are not quiet. It leaves those as they are, and returns the lanes to visit.
    pub(super) fn pass_quiet(
        self,
        lanes: &mut TimerLanes,
        from: Stretch,
        dt: f32,
    ) -> Option<Stretch> {
        // SAFETY: the constructors checked for the instructions.
        unsafe { self.0(lanes, from, dt) }
    }
}
