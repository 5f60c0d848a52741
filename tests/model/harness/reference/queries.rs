//! The calls that only ask.

use super::Model;
use super::entries::{Entry, Kind};
use super::native_time::{NEVER, Units, seconds};
use crate::harness::event::{Answer, ClockInfo, EntryInfo, Event, Handle, Object, Seconds};
use ccsched::{CCSCHED_FOREVER, CCSCHED_KIND_POST};

impl Model<'_> {
    pub(super) fn entry_info(&self, handle: Handle) -> Option<EntryInfo> {
        if let Some(post) = self.find_post(handle) {
            let target = self.target_of_post(&self.posts[post])?;
            let post = Entry { context: Some(self.posts[post].context), ..Entry::default() };
            return Some(EntryInfo {
                kind: CCSCHED_KIND_POST,
                target,
                calls_left: 1,
                ..self.describe(&post)
            });
        }
        self.by_handle(handle).map(|id| self.describe(&self.entries[id]))
    }

    fn describe(&self, entry: &Entry) -> EntryInfo {
        let (interval, remaining) = self.interval_and_remaining(entry);
        let calls_left = match entry.kind {
            Kind::Owner => 0,
            _ if entry.is_endless() => CCSCHED_FOREVER,
            _ => {
                let running = self.current_call().is_some_and(|call| call.handle == entry.handle);
                let begun = entry.count + u64::from(running && self.counts_calls_late());
                (u64::from(entry.repeat) + 1).saturating_sub(begun) as u32
            }
        };
        EntryInfo {
            kind: entry.kind as u32,
            target: entry.target,
            object: entry.object(),
            clock: entry.clock as u64,
            interval: Seconds(interval),
            remaining: Seconds(remaining),
            priority: entry.priority,
            calls_left,
            script_id: entry.script_id,
            paused: entry.paused,
            target_paused: self.is_paused_by_target(entry),
            clock_paused: entry.kind != Kind::Owner && self.native.is_clock_paused(entry.clock),
            counts_ticks: entry.native.counts_ticks,
            fixed_step: entry.is_stepped(),
        }
    }

    fn is_paused_by_target(&self, entry: &Entry) -> bool {
        match entry.kind {
            _ if self.is_native() => self.native.is_paused(entry.target),
            Kind::Update => self.update_paused(entry.target) == Some(true),
            _ => self.group_paused(entry.target) == Some(true),
        }
    }

    fn interval_and_remaining(&self, entry: &Entry) -> (f64, f64) {
        if !entry.is_timed() {
            return (0.0, 0.0);
        }
        if self.is_native() {
            let timer = &entry.native;
            let show = |time: Units| match time {
                NEVER.. => f64::INFINITY,
                _ if timer.counts_ticks => time as f64,
                _ => seconds(time),
            };
            let ahead = timer.deadline() - timer.reading(&self.native.clocks[entry.clock]);
            return (
                show(timer.interval),
                show(if timer.unstarted { timer.span() } else { ahead.max(0) }),
            );
        }
        let timer = &entry.cocos;
        let goal = if timer.waiting { timer.delay } else { timer.interval };
        let elapsed = if timer.elapsed == -1.0 { 0.0 } else { timer.elapsed };
        let remaining = f64::from(goal) - f64::from(elapsed);
        let remaining = match (!self.setup.profile.catches_up() || goal > 0.0, remaining.is_nan()) {
            // All that has elapsed becomes the period, however little that is.
            (false, _) => 0.0,
            (true, true) => f64::INFINITY,
            (true, false) => remaining.max(0.0),
        };
        (timer.interval.into(), remaining)
    }

    pub(super) fn clock_info(&self, clock: usize) -> ClockInfo {
        if !self.is_native() {
            return ClockInfo {
                time_scale: Seconds(self.cocos.scale.into()),
                ..ClockInfo::default()
            };
        }
        let clock = &self.native.clocks[clock];
        let steps = &clock.steps;
        ClockInfo {
            time_scale: Seconds(clock.scale),
            time: Seconds(seconds(clock.now)),
            ticks: clock.ticks as u64,
            fixed_step: Seconds(seconds(steps.length)),
            fixed_fraction: Seconds((steps.gathered as f64 / steps.length as f64).clamp(0.0, 1.0)),
            max_fixed_steps: steps.most,
            step_tolerance: Seconds(seconds(steps.tolerance)),
            parent: clock.parent.map(|parent| parent as u64),
            paused: clock.paused,
        }
    }

    pub(super) fn all_entries(&self) -> Answer {
        let entries = self.entries.iter().filter(|entry| entry.live);
        let posts = self.posts.iter().filter_map(|post| {
            Some((CCSCHED_KIND_POST, self.target_of_post(post)?, Object::Context(post.context)))
        });
        let mut all: Vec<_> =
            entries.map(|e| (e.kind as u32, e.target, e.object())).chain(posts).collect();
        all.sort();
        Answer::Entries(all)
    }

    pub(super) fn next_deadline(&self) -> f64 {
        let mut listed =
            self.cocos.updates.iter().map(|place| &place.id).chain(&self.cocos.scripts);
        let awaits_removal = listed.any(|&id| !self.entries[id].live);
        if awaits_removal || self.posts.iter().any(|post| post.batch.is_none()) {
            return 0.0;
        }
        let active = self.entries.iter().filter(|e| {
            e.live
                && !e.paused
                && !self.is_paused_by_target(e)
                && !self.native.is_clock_paused(e.clock)
        });
        let soonest = active.map(|entry| self.dt_until_due(entry)).fold(f64::INFINITY, f64::min);
        let answer = if self.max_dt > 0.0 && soonest.is_finite() {
            soonest.min(self.max_dt)
        } else {
            soonest
        };
        match self.game.hint() {
            Some(&Event::Returned(Ok(Answer::Seconds(Seconds(other)))))
                if self.is_as_good(other, answer, soonest)
                    || ((0.0..answer).contains(&other) && self.may_count_a_paused_turn()) =>
            {
                other
            }
            _ => answer,
        }
    }

    /// A child clock's deadline may be off by a unit of each ancestor, and it may count as never
    /// if an ancestor would pass the end of time first. If the product of its scales overflows,
    /// any wait that is next to nothing will do.
    fn is_as_good(&self, other: f64, answer: f64, soonest: f64) -> bool {
        let native = &self.native;
        let mut children = (0..native.clocks.len()).filter(|&c| native.clocks[c].parent.is_some());
        children.any(|child| {
            let speeds = || {
                native.lineage(child).map(|clock| native.speed(clock)).filter(|&speed| speed > 0.0)
            };
            let slack: f64 = speeds().map(|speed| seconds(1) / speed).sum();
            let overflows = native.speed(child).is_infinite();
            (answer > 0.0 && (other - answer).abs() <= slack)
                || (overflows && (0.0..1e-290).contains(&other))
                || (other > answer && speeds().any(|speed| soonest * speed > seconds(NEVER / 2)))
        })
    }

    /// During a native tick, a due timer that has been paused may still count as due.
    fn may_count_a_paused_turn(&self) -> bool {
        self.ticks > 0
            && self.is_native()
            && self.first_live(|entry| entry.is_timed() && !self.is_unpaused(entry)).is_some()
    }

    fn dt_until_due(&self, entry: &Entry) -> f64 {
        let clock = &self.native.clocks[entry.clock];
        let needs_a_tick = if self.is_native() {
            entry.native.unstarted || (entry.native.counts_ticks && entry.native.span() < NEVER)
        } else {
            entry.cocos.elapsed == -1.0
        };
        let remaining = match entry.kind {
            Kind::Owner => f64::INFINITY,
            Kind::Update => 0.0,
            _ if entry.is_stepped() && clock.steps.is_owed => 0.0,
            _ if entry.is_stepped() => seconds(clock.steps.length - clock.steps.gathered),
            _ if needs_a_tick => 0.0,
            _ if self.is_native() && entry.native.deadline() >= NEVER => f64::INFINITY,
            _ => self.interval_and_remaining(entry).1,
        };
        let scale =
            if self.is_native() { self.native.speed(entry.clock) } else { self.cocos.scale.into() };
        if remaining <= 0.0 {
            0.0
        } else if scale > 0.0 && self.is_native() {
            let (root, dt) = (self.native.lineage(entry.clock).last(), remaining / scale);
            root.filter(|_| dt.is_finite()).map_or(dt, |root| self.native.clocks[root].capped(dt))
        } else if scale > 0.0 {
            // Rounded up, so that a tick of this length is sure to be enough.
            f64::from((remaining as f32).next_up()) / scale
        } else {
            f64::INFINITY
        }
    }
}
