//! A tick in the native profile, up to its posts.

use super::Native;
use super::clocks::{SECONDS, TICKS};
use super::steady::SteadyRun;

use crate::diagnostics::call_entry;
use crate::driver::{Gone, Halt, Turn};

use crate::state::{Core, UpdateList};
use crate::store::{Id, NONE, Pos};
use crate::update_run::call_updates;

/// What comes next on one time line.
enum Next {
    /// The steady timers from this lane on, with serials below this.
    Steady(Pos, u64),
    Timer(Id),
    Done,
}

#[inline(never)]
pub fn walk(turn: &mut Turn) -> Result<(), Gone> {
    let mut place = 0;
    while let Some(slot) = turn.core().native.clocks.nth(place) {
        for _ in 0..turn.core().native.clocks[slot].steps {
            call_updates(turn, UpdateList::Fixed(slot))?;
        }
        place += 1;
    }
    call_updates(turn, UpdateList::Frame)?;
    if turn.core().native.fix_due() {
        call_timers(turn)?;
    }
    turn.core().end_native_walk();
    Ok(())
}

#[inline(never)]
fn call_timers(turn: &mut Turn) -> Result<(), Gone> {
    let mut place = 0;
    while let Some(slot) = turn.core().native.clocks.nth(place) {
        for line in [SECONDS, TICKS] {
            call_line(turn, slot, line)?;
        }
        place += 1;
    }
    Ok(())
}

fn call_line(turn: &mut Turn, slot: u16, line: usize) -> Result<(), Gone> {
    loop {
        match turn.core().native.next_on(slot, line) {
            Next::Done => return Ok(()),
            Next::Timer(_) if call_plain_timers(turn, slot, line) => {}
            Next::Timer(id) => {
                if turn.core().native.take_turn(id) {
                    fire(turn, id);
                }
            }
            Next::Steady(from, bound) => {
                let run = SteadyRun::new(turn.core(), slot, from, bound);
                match turn.run(run, from) {
                    Halt::End => turn.core().native.clocks[slot].steady.move_to(bound, from),
                    Halt::Called => {}
                    Halt::Slow(at) => {
                        let id = turn.core().step_out_of_lane(slot, at);
                        fire(turn, id);
                    }
                }
            }
        }
        turn.core().native.missed = 0;
        turn.core().end_call();
        turn.settle();
        turn.alive()?;
    }
}

/// Calls due timers while they are plain ones and nothing else needs doing between them. Returns
/// whether it called any; the last call is then the caller's to end.
#[inline(never)]
fn call_plain_timers(turn: &mut Turn, slot: u16, line: usize) -> bool {
    let mut called = false;
    while let Some((call, dt)) = turn.core().begin_plain_call(slot, line, called) {
        turn.call(call, dt);
        called = true;
        if turn.is_disturbed() {
            break;
        }
        turn.core().end_call();
    }
    called
}

fn fire(turn: &mut Turn, id: Id) {
    let core = turn.core();
    let about = core.describe_if_observed(id);
    let (call, dt) = core.begin_call(id);
    call_entry(turn, about.as_ref(), call, dt);
}

impl Native {
    /// Fixes the due timers of every running clock. Returns whether there may be any.
    #[inline]
    fn fix_due(&mut self) -> bool {
        let mut any = false;
        for (_, clock) in self.clocks.all_mut().filter(|(_, clock)| clock.active) {
            for queue in &mut clock.queues {
                queue.collect(&mut self.timers);
                any |= !queue.due.is_empty();
            }
            clock.steady.cursor = Some(0);
            any |= !clock.steady.lanes.is_empty();
        }
        any
    }

    /// Merges the steady timers with the due ones, by deadline and then by serial.
    #[inline]
    fn next_on(&mut self, slot: u16, line: usize) -> Next {
        let clock = &mut self.clocks[slot];
        if !clock.active {
            return Next::Done;
        }
        let (now, head) = (clock.now(), clock.queues[line].due.head);
        if head != self.burst.0 {
            self.burst = (NONE, 0);
        }
        let steady = &mut clock.steady;
        if let Some(cursor) = steady
            .cursor
            .filter(|_| line == SECONDS && self.burst.0 == NONE && !steady.lanes.is_empty())
        {
            let bound = self.timers.try_timer(head).map_or(u64::MAX, |timer| {
                let deadline = timer.deadline.wrapping_add(if timer.paused { now } else { 0 });
                match deadline.cmp(&steady.reading) {
                    std::cmp::Ordering::Less => 0,
                    std::cmp::Ordering::Equal => timer.body.serial,
                    std::cmp::Ordering::Greater => u64::MAX,
                }
            });
            if bound > cursor {
                match steady.lanes.resume(cursor, steady.near) {
                    Some(from) => return Next::Steady(from, bound),
                    None => steady.cursor = Some(bound),
                }
            }
        }
        if head == NONE { Next::Done } else { Next::Timer(head) }
    }

    /// Takes the first due timer off its list. Returns whether it is to be called.
    fn take_turn(&mut self, id: Id) -> bool {
        let clock = &mut self.clocks[self.timers[id].clock];
        clock.take_out(id, &mut self.timers);
        let timer = &mut self.timers.timer(id);
        let in_time = !timer.paused && timer.body.serial < self.tick_serial;
        if in_time && !timer.starting {
            return true;
        }
        if in_time {
            timer.start(clock);
        }
        clock.put_in(id, &mut self.timers);
        false
    }
}

impl Core {
    /// Closes the walk, whether it is complete or was cut short.
    #[inline]
    pub fn end_native_walk(&mut self) {
        self.updates.clear_marks();
        let Native { clocks, timers, burst, missed, .. } = &mut self.native;
        (*burst, *missed) = ((NONE, 0), 0);
        for (_, clock) in clocks.all_mut() {
            clock.fixed.clear_marks();
            let Some(cursor) = clock.steady.cursor else { continue };
            for line in [SECONDS, TICKS] {
                while !clock.queues[line].due.is_empty() {
                    let id = clock.queues[line].due.head;
                    clock.take_out(id, timers);
                    clock.put_in(id, timers);
                }
            }
            // Steady timers that were not reached are out of step now.
            let mut from = if cursor == u64::MAX || clock.steady.lanes.is_empty() {
                None
            } else {
                clock.steady.lanes.first_with(cursor)
            };
            while let Some(at) =
                from.and_then(|from| clock.steady.lanes.first_of(from, |block| block.runnable()))
            {
                let id = clock.steady.lanes.id(at);
                clock.take_out(id, timers);
                clock.put_in(id, timers);
                from = Some(at.next());
            }
            clock.steady.lanes.clear_marks();
            (clock.steady.reading, clock.steady.cursor) = (clock.now(), None);
        }
        clocks.sweep();
    }
}
