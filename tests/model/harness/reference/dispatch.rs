//! Each call of the interface: what it refuses, and which rule it goes to.

use super::entries::Kind;
use super::hooks::Role;
use super::native_time::{NEVER, seconds, units};
use super::{Id, Model};
use crate::harness::event::{Answer, Args, Event, Handle, Reply, Seconds, Unwind};
use crate::harness::program::{Form, Op, Script, Selector, Target, Timer, Update};
use ccsched::*;

pub fn require(condition: bool, otherwise: ccsched_status) -> Result<(), ccsched_status> {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn valid(condition: bool) -> Result<(), ccsched_status> {
    require(condition, CCSCHED_INVALID_ARGUMENT)
}

impl Model<'_> {
    pub(super) fn dispatch(&mut self, op: Op, args: Args) -> Result<Reply, Unwind> {
        if matches!(op, Op::Restore(..)) {
            self.run_pending()?;
        }
        let reply = match op {
            _ if self.lacks_memory(op) => {
                self.enter(Role::Hook, Event::NoMemory)?;
                return Ok(Err(CCSCHED_OUT_OF_MEMORY));
            }
            Op::Tick(_) if !self.may_tick() => Err(CCSCHED_NESTED),
            Op::Tick(dt) if !dt.is_finite() => Err(CCSCHED_INVALID_ARGUMENT),
            Op::Tick(dt) => {
                self.run_pending()?;
                match self.admit_tick(dt) {
                    Ok(dt) => self.tick(dt).map(|()| Ok(Answer::Done))?,
                    Err(status) => Err(status),
                }
            }
            Op::Cancel(_) if self.find_post(args.handle).is_some() => {
                self.cancel_post(args.handle)?;
                Ok(Answer::Done)
            }
            Op::ClearFrom(priority) if !self.is_native() => {
                self.cocos_clear_from(priority)?;
                Ok(Answer::Done)
            }
            _ => self.answer(op, args),
        };
        let is_logged = match reply {
            Ok(_) | Err(CCSCHED_DESTROYED) => false,
            // A stale handle is an everyday matter, but a destroyed clock is not.
            Err(CCSCHED_NOT_FOUND) => self.clock(args).is_err(),
            Err(_) => true,
        };
        if is_logged {
            self.enter(Role::Hook, Event::Refusal)?;
        }
        Ok(reply)
    }

    /// The `dt` to use, under the cap.
    fn admit_tick(&self, dt: f64) -> Result<f64, ccsched_status> {
        require(!self.destroyed, CCSCHED_DESTROYED)?;
        let dt = if self.max_dt > 0.0 { dt.min(self.max_dt) } else { dt };
        valid(self.is_native() || (dt as f32 * self.cocos.scale).is_finite())?;
        require(!self.is_native() || self.native.clocks[0].advance(dt) < NEVER, CCSCHED_LIMIT)?;
        Ok(dt)
    }

    fn is_finite(&self, number: f64) -> bool {
        if self.is_native() { number.is_finite() } else { (number as f32).is_finite() }
    }

    pub(super) fn native_only(&self) -> Result<(), ccsched_status> {
        require(self.is_native(), CCSCHED_UNSUPPORTED)
    }

    fn clock(&self, args: Args) -> Result<usize, ccsched_status> {
        require(self.native.clocks[args.clock as usize].live, CCSCHED_NOT_FOUND)?;
        Ok(args.clock as usize)
    }

    /// The entry that a handle names, which must be of one of these kinds.
    fn entry(&self, handle: Handle, kinds: &[Kind]) -> Result<Id, ccsched_status> {
        let id = self.by_handle(handle).ok_or(CCSCHED_NOT_FOUND)?;
        require(kinds.contains(&self.entries[id].kind), CCSCHED_UNSUPPORTED)?;
        Ok(id)
    }

    fn scheduled(&self, id: Id, form: Form) -> Answer {
        if form == Form::Short { Answer::Done } else { Answer::Handle(self.entries[id].handle) }
    }

    /// The calls that give something back.
    fn answer(&mut self, op: Op, args: Args) -> Reply {
        Ok(match op {
            Op::Update(update) => self.schedule_update(update, args)?,
            Op::Timer(timer) => self.schedule_timer(timer, args)?,
            Op::Script(script) => self.schedule_script(script, args)?,

            Op::Owner(target) => {
                let entry = self.new_entry(Kind::Owner, target, 0, args);
                let id = if self.is_native() { self.native_add(entry, 0) } else { self.add(entry) };
                Answer::Handle(self.entries[id].handle)
            }
            Op::Find(target, selector) => {
                valid(target != 0 && selector != Selector::Anonymous)?;
                let id = self.by_selector(target, selector, true).ok_or(CCSCHED_NOT_FOUND)?;
                Answer::Handle(self.entries[id].handle)
            }
            Op::FindUpdate(target) => {
                valid(target != 0)?;
                let id =
                    self.first_live(|entry| entry.target == target && entry.kind == Kind::Update);
                Answer::Handle(self.entries[id.ok_or(CCSCHED_NOT_FOUND)?].handle)
            }
            Op::IsPaused(target) => {
                valid(target != 0)?;
                Answer::Flag(self.native.is_paused(target) || self.cocos_is_paused(target))
            }
            Op::PauseFrom(priority, room) => self.pause_from(priority, room),
            Op::GetEntry(_) => {
                Answer::Entry(Box::new(self.entry_info(args.handle).ok_or(CCSCHED_NOT_FOUND)?))
            }
            Op::GetCall => {
                let call = self.current_call().ok_or(CCSCHED_NOT_FOUND)?;
                let entry = &self.entries[call.id];
                Answer::Call {
                    target: entry.target,
                    handle: call.handle,
                    missed: call.missed,
                    late: Seconds(seconds(call.late)),
                }
            }
            Op::NextDeadline => Answer::Seconds(Seconds(self.next_deadline())),
            Op::GetClock(_) => Answer::ClockInfo(Box::new(self.clock_info(self.clock(args)?))),
            Op::CreateClock | Op::CreateChildClock(_) => {
                self.native_only()?;
                let parent = matches!(op, Op::CreateChildClock(_)).then_some(self.clock(args)?);
                let depth = parent.map_or(0, |parent| self.native.lineage(parent).count());
                require(depth < CCSCHED_MAX_CLOCK_DEPTH as _, CCSCHED_LIMIT)?;
                self.native.create_clock(parent);
                Answer::Clock(self.native.clocks.len() as u64 - 1)
            }
            Op::Visit => self.all_entries(),
            Op::Save(flaw) => self.save(flaw)?,
            _ => {
                self.obey(op, args)?;
                Answer::Done
            }
        })
    }

    /// The calls that give only a status.
    fn obey(&mut self, op: Op, args: Args) -> Result<(), ccsched_status> {
        const TIMED: &[Kind] = &[Kind::Timer, Kind::Script];
        match op {
            Op::Unupdate(target) => self.unschedule_update(target, Kind::Update)?,
            Op::Unfix(target) => self.unschedule_update(target, Kind::Fixed)?,
            Op::Untimer(target, selector) => {
                valid(target != 0 && selector != Selector::Anonymous)?;
                self.by_selector(target, selector, false)
                    .into_iter()
                    .for_each(|id| self.unschedule(id));
            }
            Op::Unscript(_) => {
                self.by_script_id(args.script_id).into_iter().for_each(|id| self.unschedule(id));
            }
            Op::PauseTarget(target, paused) => {
                valid(target != 0)?;
                self.native.pause_target(target, paused);
                self.cocos_pause_target(target, paused);
            }
            Op::Clear(0) => valid(false)?,
            Op::Clear(target) if self.is_native() => self.native_clear_target(target),
            Op::Clear(target) => self.cocos_clear_target(target),
            Op::ClearFrom(priority) => self.native_clear_from(priority),
            Op::Cancel(_) => self.unschedule(self.by_handle(args.handle).ok_or(CCSCHED_NOT_FOUND)?),
            Op::Pause(_, paused) => {
                let kinds = [Kind::Update, Kind::Fixed, Kind::Timer, Kind::Script];
                let id = self.entry(args.handle, &kinds)?;
                self.entries[id].paused = paused;
            }
            Op::Restart(_) => self.restart(self.entry(args.handle, TIMED)?),
            Op::SetInterval(_, interval) => {
                let id = self.entry(args.handle, TIMED)?;
                self.check_time(interval, self.entries[id].native.counts_ticks)?;
                if self.is_native() {
                    let entry = &mut self.entries[id];
                    entry.native.set_interval(interval, &self.native.clocks[entry.clock]);
                } else {
                    self.entries[id].cocos.interval = interval as f32;
                }
            }
            Op::SetRemaining(_, remaining) => {
                self.native_only()?;
                let id = self.entry(args.handle, TIMED)?;
                self.check_time(remaining, self.entries[id].native.counts_ticks)?;
                let entry = &mut self.entries[id];
                let clock = &self.native.clocks[entry.clock];
                if !(self.native.is_walking && entry.native.stays_run_out(remaining, clock)) {
                    entry.native.set_remaining(remaining, clock);
                    entry.born = self.native.round;
                }
            }
            Op::MaxDt(seconds) => {
                valid(seconds >= 0.0)?;
                self.max_dt = seconds;
            }
            Op::Cures(flags) => {
                require(flags == 0 || !self.is_native(), CCSCHED_UNSUPPORTED)?;
                self.cocos.next_cures = flags;
            }
            Op::CallHooks(on) => self.call_hooks = on,
            Op::Restore(_, flaw) => self.restore(args.save.expect("a save"), flaw)?,
            Op::Reserve(..) | Op::Diagnose(_) | Op::Reload(_) => {}
            Op::Destroy => self.destroyed = true,
            _ => self.obey_clock(op, args)?,
        }
        Ok(())
    }

    fn obey_clock(&mut self, op: Op, args: Args) -> Result<(), ccsched_status> {
        match op {
            Op::Scale(_, scale) => {
                let clock = self.clock(args)?;
                valid(self.is_finite(scale))?;
                self.native.set_scale(clock, scale);
                self.cocos.scale = scale as f32;
            }
            Op::DestroyClock(_) => {
                self.native_only()?;
                valid(args.clock != CCSCHED_DEFAULT_CLOCK)?;
                self.destroy_clock(self.clock(args)?);
            }
            Op::PauseClock(_, paused) => {
                self.native_only()?;
                let clock = self.clock(args)?;
                self.native.pause_clock(clock, paused);
            }
            Op::ClockMaxDt(_, seconds) => {
                self.native_only()?;
                let clock = self.clock(args)?;
                valid(seconds >= 0.0 && self.native.clocks[clock].parent.is_none())?;
                self.native.set_max_dt(clock, seconds);
            }
            Op::StepTolerance(_, tolerance) => {
                self.native_only()?;
                let clock = self.clock(args)?;
                valid(tolerance >= 0.0)?;
                self.native.clocks[clock].steps.tolerance = units(tolerance);
            }
            Op::FixedStep(_, step, max_steps) => {
                self.native_only()?;
                let clock = self.clock(args)?;
                valid((1..NEVER).contains(&units(step)) && max_steps > 0)?;
                if max_steps > ccsched::CCSCHED_MAX_CALLS_PER_TICK {
                    return Err(ccsched::CCSCHED_LIMIT);
                }
                self.native.clocks[clock].steps.length = units(step);
                self.native.clocks[clock].steps.most = max_steps;
            }
            _ => unreachable!("{op:?} is not the scheduler's to do"),
        }
        Ok(())
    }

    fn check_time(&self, time: f64, in_ticks: bool) -> Result<(), ccsched_status> {
        valid(!self.is_native() || !time.is_nan())?;
        valid(!in_ticks || time <= 0.0 || time == time.floor())
    }

    fn schedule_update(&mut self, update: Update, args: Args) -> Reply {
        valid(update.target != 0 || update.form != Form::Short)?;
        require(
            self.is_native() || update.flags & CCSCHED_FLAG_FIXED_STEP == 0,
            CCSCHED_UNSUPPORTED,
        )?;
        self.clock(args)?;
        let id = if self.is_native() {
            self.native_schedule_update(update, args)
        } else {
            self.cocos_schedule_update(update, args)
        };
        Ok(self.scheduled(id, update.form))
    }

    fn unschedule_update(&mut self, target: Target, kind: Kind) -> Result<(), ccsched_status> {
        valid(target != 0)?;
        require(self.is_native() || kind == Kind::Update, CCSCHED_UNSUPPORTED)?;
        let cancelled = self.place_of_target(target).map(|place| self.cocos.updates[place].id);
        if let Some(id) = self.first_live(|e| e.target == target && e.kind == kind).or(cancelled) {
            self.unschedule(id);
        }
        Ok(())
    }

    fn schedule_timer(&mut self, timer: Timer, args: Args) -> Reply {
        valid(timer.target != 0 || timer.selector == Selector::Anonymous)?;
        if timer.flags & !CCSCHED_FLAG_PAUSED != 0 || timer.missed != CCSCHED_MISSED_MERGE {
            self.native_only()?;
        }
        self.clock(args)?;
        valid(
            timer.flags & (CCSCHED_FLAG_FIXED_STEP | CCSCHED_FLAG_FROM_DEADLINE) == 0
                || timer.flags & (CCSCHED_FLAG_COUNT_TICKS | CCSCHED_FLAG_START_NEXT_TICK) == 0,
        )?;
        self.check_time(timer.interval, timer.flags & CCSCHED_FLAG_COUNT_TICKS != 0)?;
        self.check_time(timer.delay, timer.flags & CCSCHED_FLAG_COUNT_TICKS != 0)?;
        let id = if self.is_native() {
            self.native_schedule_timer(Kind::Timer, timer, args)
        } else {
            self.cocos_schedule_timer(timer, args)
        };
        Ok(self.scheduled(id, timer.form))
    }

    fn schedule_script(&mut self, script: Script, args: Args) -> Reply {
        let Script { interval, flags, id: mut script_id, .. } = script;
        require(self.by_script_id(script_id).is_none(), CCSCHED_ALREADY_EXISTS)?;
        self.clock(args)?;
        self.check_time(interval, false)?;
        if script_id == 0 {
            script_id = self.last_script_id + 1;
        }
        self.last_script_id = self.last_script_id.max(script_id);
        let id = if self.is_native() {
            let timer = Timer { interval, flags, repeat: CCSCHED_FOREVER, ..Timer::default() };
            self.native_schedule_timer(Kind::Script, timer, args)
        } else {
            let mut entry = self.new_entry(Kind::Script, 0, flags, args);
            entry.cocos_set_up(interval, CCSCHED_FOREVER, 0.0);
            self.cocos.scripts.push(self.entries.len());
            self.add(entry)
        };
        self.entries[id].script_id = script_id;
        Ok(Answer::Script(script_id, self.entries[id].handle))
    }

    fn restart(&mut self, id: Id) {
        if self.is_native() {
            let entry = &mut self.entries[id];
            entry.native.restart(&self.native.clocks[entry.clock]);
            entry.count = 0;
        } else {
            self.cocos_restart(id);
        }
    }

    fn pause_from(&mut self, priority: i32, room: Option<usize>) -> Answer {
        let mut targets = self.native_targets_from(priority);
        targets.extend(self.cocos_targets_from(priority));
        targets.retain(|&target| target != 0);
        targets.sort_unstable();
        targets.dedup();
        if room.is_some_and(|room| room < targets.len()) {
            return Answer::TooMany(targets.len());
        }
        targets.iter().for_each(|&target| self.native.pause_target(target, true));
        self.cocos_pause_from(priority);
        if room.is_some() { Answer::Targets(targets) } else { Answer::Count(targets.len()) }
    }
}
