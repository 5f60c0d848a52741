//! Which calls are slow, and when to say so.

use super::tables::Millis;
use super::timings::{Code, Row};
use crate::text::Line;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// After a line about a piece of code, its slow calls are only summed for so many ticks.
const QUIET_TICKS: u64 = 300;
/// So many slow calls inside one callback are kept from counting against it.
const MOST_INSIDE: usize = 16;

/// Seconds since the first call of this function.
pub fn real_time() -> f64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_secs_f64()
}

/// The slow calls of one row.
#[derive(Clone, Copy, Default)]
pub struct SlowCalls {
    /// The tick of the last line about them, and the longest call that a line has named.
    pub logged_at: Option<u64>,
    logged_worst: Duration,
    /// Those that no line has counted yet.
    count: u64,
    total: Duration,
}

#[derive(Clone, Copy, Default)]
pub struct Stopwatch {
    /// A call that takes longer is slow.
    pub limit: Option<Duration>,
    /// The number of the running tick. The first is 1.
    pub tick: u64,
    /// The latest slow calls: the real time in the middle of each, and the time blamed on it.
    blamed: [(f64, Duration); MOST_INSIDE],
    /// No sum is due before this tick.
    next_sum: Option<u64>,
}

impl Stopwatch {
    /// Whether a call that has just ended is slow even without the slow calls inside it. So the
    /// blame goes to an action's function, and not to the action and its manager as well.
    fn blames(&mut self, took: Duration) -> bool {
        let Some(limit) = self.limit.filter(|&limit| took > limit) else { return false };
        let start = real_time() - took.as_secs_f64();
        let inside = self.blamed.iter().filter(|&&(middle, _)| middle > start);
        let own = inside.fold(took, |own, &(_, blamed)| own.saturating_sub(blamed));
        if own > limit {
            self.blamed.rotate_right(1);
            self.blamed[0] = (start + took.as_secs_f64() / 2.0, own);
        }
        own > limit
    }

    /// The line for a slow call, unless it is a repeat. One that is twice as bad is no repeat.
    pub(super) fn judge(
        &mut self,
        slow: &mut SlowCalls,
        code: &Code,
        took: Duration,
    ) -> Option<Line> {
        if !self.blames(took) {
            return None;
        }
        let quiet_until = slow.logged_at.map_or(0, |tick| tick + QUIET_TICKS);
        if (self.tick < quiet_until || slow.count > 0) && took / 2 < slow.logged_worst {
            (slow.count, slow.total) = (slow.count + 1, slow.total.saturating_add(took));
            self.next_sum = Some(self.next_sum.unwrap_or(u64::MAX).min(quiet_until));
            return None;
        }
        slow.logged_worst = slow.logged_worst.max(took);
        if slow.count == 0 {
            slow.logged_at = Some(self.tick);
        }
        Some(Line::of(format_args!("tick {}: {code} took {} ms.", self.tick, Millis(took))))
    }

    /// The line for the repeats of one row, if one is due.
    pub(super) fn sum_up(&mut self, rows: &mut [Row]) -> Option<Line> {
        self.next_sum.filter(|&tick| tick <= self.tick)?;
        let waiting = rows.iter_mut().filter(|row| row.slow.count > 0);
        let oldest = waiting.min_by_key(|row| row.slow.logged_at);
        let since = oldest.as_ref().and_then(|row| row.slow.logged_at);
        self.next_sum = since.map(|tick| tick + QUIET_TICKS);
        let (row, since) = oldest.zip(since).filter(|_| self.next_sum <= Some(self.tick))?;
        let SlowCalls { count, total, .. } = row.slow;
        (row.slow.logged_at, row.slow.count, row.slow.total) = (Some(self.tick), 0, Duration::ZERO);
        Some(Line::of(format_args!(
            "ticks {since} to {}: {} was slow {count} more {}, for {} ms in all.",
            self.tick,
            row.sample,
            if count == 1 { "time" } else { "times" },
            Millis(total)
        )))
    }
}
