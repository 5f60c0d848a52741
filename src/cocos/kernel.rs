//! Passing over the timers that only need this tick's time added, sixteen at once.
//!
//! A timer needs a visit if its elapsed time is -1, or reaches its threshold with this tick's time.
//! The others are *quiet*. Every path makes the same IEEE addition and
//! comparisons, so all give the same bits. Gaps and paused lanes count as zeros, so they raise no
//! floating-point exception.
//!
//! Unsafe code: a `Vector` is made only for instructions that the processor has, and loads and
//! stores stay within the arrays that they are given.

#![allow(unsafe_code)]

use super::lane::{FRESH, Quiet, TimerColumns};
use crate::store::{BlockId, LANES, Lanes, lanes_in};

const WIDTH: usize = u16::BITS as usize;

type Times = [f32; WIDTH];
type TimerLanes = Lanes<TimerColumns>;
/// A block, and some of its lanes.
pub type Stretch = (BlockId, u64);

/// What is left of a walk: the block that the last pass stopped in, whose quiet timers are still
/// owed their time, and the block to go on with.
#[derive(Clone, Copy)]
pub struct Rest {
    pub owing: Option<BlockId>,
    pub next: Option<BlockId>,
}

/// The loop of every path. For sixteen lanes, `find` says which of those in a mask need a visit, and
/// `add` adds the tick's time to those in a mask.
#[inline(always)] // It must be compiled with the instructions of the path that calls it.
fn pass_quiet(
    lanes: &mut TimerLanes,
    Rest { owing, mut next }: Rest,
    dt: f32,
    find: impl Fn(&Times, &Times, u16) -> u16,
    add: impl Fn(&mut Times, u16),
) -> Option<Stretch> {
    if let Some(block) = owing.and_then(|id| lanes.block_mut(id)) {
        let owed = std::mem::replace(&mut block.columns.quiet, Quiet::NONE).passed();
        add_to(&mut block.columns, owed, &add);
    }
    loop {
        let id = next?;
        let block = &mut lanes[id];
        let (runs, columns) = (block.runnable(), &mut block.columns);
        // With a constant, the compiler leaves out the masking.
        let visits = match runs {
            u64::MAX => pass_block(columns, u64::MAX, &find, &add),
            _ => pass_block(columns, runs, &find, &add),
        };
        if visits != 0 {
            columns.quiet = Quiet { lanes: runs & !visits, reached: 0, dt };
            return Some((id, visits));
        }
        next = block.next();
    }
}

/// Returns the lanes of `runs` that need a visit. If there are none, it adds the time to all.
#[inline(always)]
fn pass_block(
    columns: &mut TimerColumns,
    runs: u64,
    find: impl Fn(&Times, &Times, u16) -> u16,
    add: impl Fn(&mut Times, u16),
) -> u64 {
    let (elapsed, threshold) = (columns.elapsed.as_chunks().0, columns.threshold.as_chunks().0);
    let mut visits = 0;
    each_part(runs, |part, runs| {
        visits |= u64::from(find(&elapsed[part], &threshold[part], runs)) << (part * WIDTH);
    });
    if visits == 0 {
        add_to(columns, runs, add);
    }
    visits
}

#[inline(always)]
fn add_to(columns: &mut TimerColumns, lanes: u64, add: impl Fn(&mut Times, u16)) {
    each_part(lanes, |part, lanes| add(&mut columns.elapsed.as_chunks_mut().0[part], lanes));
}

/// Gives `work` each sixteen lanes of a mask, up to the last that has any.
#[inline(always)]
fn each_part(mask: u64, mut work: impl FnMut(usize, u16)) {
    for part in 0..LANES / WIDTH {
        match mask >> (part * WIDTH) {
            0 => break,
            rest => work(part, rest as u16),
        }
    }
}

fn plain(lanes: &mut TimerLanes, from: Rest, dt: f32) -> Option<Stretch> {
    let find = |elapsed: &Times, threshold: &Times, runs: u16| {
        let needs_visit = |&at: &usize| elapsed[at] == FRESH || elapsed[at] + dt >= threshold[at];
        lanes_in(runs.into()).filter(needs_visit).fold(0, |mask, at| mask | 1 << at)
    };
    let add =
        |elapsed: &mut Times, runs: u16| lanes_in(runs.into()).for_each(|at| elapsed[at] += dt);
    pass_quiet(lanes, from, dt, find, add)
}

/// The bit of each lane, for turning a mask into a vector.
#[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))]
const BITS: [u32; WIDTH] =
    [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    use super::{BITS, FRESH, Rest, Stretch, TimerLanes, Times, pass_quiet};
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx512f")]
    pub fn avx512(lanes: &mut TimerLanes, from: Rest, dt: f32) -> Option<Stretch> {
        let (dts, fresh) = (_mm512_set1_ps(dt), _mm512_set1_ps(FRESH));
        // SAFETY: see the top of the file.
        let load = |times: &Times| unsafe { _mm512_loadu_ps(times.as_ptr()) };
        let find = |elapsed: &Times, threshold: &Times, runs: u16| {
            let old = _mm512_maskz_mov_ps(runs, load(elapsed));
            let limit = _mm512_maskz_mov_ps(runs, load(threshold));
            let is_due = _mm512_cmp_ps_mask::<_CMP_GE_OQ>(_mm512_add_ps(old, dts), limit);
            runs & (is_due | _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(old, fresh))
        };
        let add = |elapsed: &mut Times, runs: u16| {
            let new = _mm512_add_ps(_mm512_maskz_mov_ps(runs, load(elapsed)), dts);
            let kept = _mm512_mask_blend_ps(runs, load(elapsed), new);
            // SAFETY: see the top of the file.
            unsafe { _mm512_storeu_ps(elapsed.as_mut_ptr(), kept) };
        };
        pass_quiet(lanes, from, dt, find, add)
    }

    #[target_feature(enable = "avx2")]
    pub fn avx2(lanes: &mut TimerLanes, from: Rest, dt: f32) -> Option<Stretch> {
        let (dts, fresh) = (_mm256_set1_ps(dt), _mm256_set1_ps(FRESH));
        // SAFETY: see the top of the file.
        let load = |times: &Times, at: usize| unsafe { _mm256_loadu_ps(times[at..].as_ptr()) };
        let mask = |runs: u16, at: usize| {
            // SAFETY: see the top of the file.
            let bits = unsafe { _mm256_loadu_si256(BITS[at..].as_ptr().cast()) };
            let picked = _mm256_and_si256(_mm256_set1_epi32(runs.into()), bits);
            _mm256_castsi256_ps(_mm256_cmpeq_epi32(picked, bits))
        };
        let find = |elapsed: &Times, threshold: &Times, runs: u16| {
            let mut visits = 0;
            for at in [0, 8] {
                let old = _mm256_and_ps(load(elapsed, at), mask(runs, at));
                let limit = _mm256_and_ps(load(threshold, at), mask(runs, at));
                let is_due = _mm256_cmp_ps::<_CMP_GE_OQ>(_mm256_add_ps(old, dts), limit);
                let is_fresh = _mm256_cmp_ps::<_CMP_EQ_OQ>(old, fresh);
                visits |= _mm256_movemask_ps(_mm256_or_ps(is_due, is_fresh)) << at;
            }
            runs & visits as u16
        };
        let add = |elapsed: &mut Times, runs: u16| {
            for at in [0, 8] {
                let (old, mask) = (load(elapsed, at), mask(runs, at));
                let kept =
                    _mm256_blendv_ps(old, _mm256_add_ps(_mm256_and_ps(old, mask), dts), mask);
                // SAFETY: see the top of the file.
                unsafe { _mm256_storeu_ps(elapsed[at..].as_mut_ptr(), kept) };
            }
        };
        pass_quiet(lanes, from, dt, find, add)
    }

    #[target_feature(enable = "sse2")]
    pub fn sse2(lanes: &mut TimerLanes, from: Rest, dt: f32) -> Option<Stretch> {
        let (dts, fresh) = (_mm_set1_ps(dt), _mm_set1_ps(FRESH));
        // SAFETY: see the top of the file.
        let load = |times: &Times, at: usize| unsafe { _mm_loadu_ps(times[at..].as_ptr()) };
        let mask = |runs: u16, at: usize| {
            // SAFETY: see the top of the file.
            let bits = unsafe { _mm_loadu_si128(BITS[at..].as_ptr().cast()) };
            _mm_castsi128_ps(_mm_cmpeq_epi32(
                _mm_and_si128(_mm_set1_epi32(runs.into()), bits),
                bits,
            ))
        };
        let find = |elapsed: &Times, threshold: &Times, runs: u16| {
            let mut visits = 0;
            for at in [0, 4, 8, 12] {
                let old = _mm_and_ps(load(elapsed, at), mask(runs, at));
                let limit = _mm_and_ps(load(threshold, at), mask(runs, at));
                let is_due = _mm_cmpge_ps(_mm_add_ps(old, dts), limit);
                visits |= _mm_movemask_ps(_mm_or_ps(is_due, _mm_cmpeq_ps(old, fresh))) << at;
            }
            runs & visits as u16
        };
        let add = |elapsed: &mut Times, runs: u16| {
            for at in [0, 4, 8, 12] {
                let (old, mask) = (load(elapsed, at), mask(runs, at));
                let new = _mm_add_ps(_mm_and_ps(old, mask), dts);
                let kept = _mm_or_ps(_mm_and_ps(mask, new), _mm_andnot_ps(mask, old));
                // SAFETY: see the top of the file.
                unsafe { _mm_storeu_ps(elapsed[at..].as_mut_ptr(), kept) };
            }
        };
        pass_quiet(lanes, from, dt, find, add)
    }
}

// Not on 32-bit ARM, whose NEON flushes denormals to zero and so would give other bits.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
fn neon(lanes: &mut TimerLanes, from: Rest, dt: f32) -> Option<Stretch> {
    use std::arch::aarch64::*;
    let (dts, fresh, zero) = (vdupq_n_f32(dt), vdupq_n_f32(FRESH), vdupq_n_f32(0.0));
    // SAFETY: see the top of the file.
    let load = |times: &Times, at: usize| unsafe { vld1q_f32(times[at..].as_ptr()) };
    // SAFETY: see the top of the file.
    let bits = |at: usize| unsafe { vld1q_u32(BITS[at..].as_ptr()) };
    let mask = |runs: u16, at: usize| vtstq_u32(vdupq_n_u32(runs.into()), bits(at));
    let find = |elapsed: &Times, threshold: &Times, runs: u16| {
        let mut visits = vdupq_n_u32(0);
        for at in [0, 4, 8, 12] {
            let old = vbslq_f32(mask(runs, at), load(elapsed, at), zero);
            let limit = vbslq_f32(mask(runs, at), load(threshold, at), zero);
            let needs_visit =
                vorrq_u32(vcgeq_f32(vaddq_f32(old, dts), limit), vceqq_f32(old, fresh));
            visits = vorrq_u32(visits, vandq_u32(needs_visit, bits(at)));
        }
        runs & vaddvq_u32(visits) as u16
    };
    let add = |elapsed: &mut Times, runs: u16| {
        for at in [0, 4, 8, 12] {
            let (old, mask) = (load(elapsed, at), mask(runs, at));
            let kept = vbslq_f32(mask, vaddq_f32(vbslq_f32(mask, old, zero), dts), old);
            // SAFETY: see the top of the file.
            unsafe { vst1q_f32(elapsed[at..].as_mut_ptr(), kept) };
        }
    };
    pass_quiet(lanes, from, dt, find, add)
}

#[derive(Clone, Copy)]
pub struct Vector(unsafe fn(&mut TimerLanes, Rest, f32) -> Option<Stretch>);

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

    /// Adds `dt` to the timers that are owed it, and goes on to the first block in which any needs a
    /// visit. Returns that block and those timers, and leaves a note of its quiet ones in it.
    pub(super) fn pass_quiet(self, lanes: &mut TimerLanes, from: Rest, dt: f32) -> Option<Stretch> {
        // SAFETY: the constructors checked for the instructions.
        unsafe { self.0(lanes, from, dt) }
    }
}
