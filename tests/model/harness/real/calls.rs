//! The calls that change something.
//!
//! Every call in this module and the next is sound for one reason: the harness holds a reference
//! to the scheduler, and each other pointer is either never read or points to a local.

use super::{Library, blank, context_pointer, hooks, memory, ok, pack, target_pointer, unpack};
use crate::harness::event::{Answer, Args, Reply};
use crate::harness::program::{Form, Op, Script, Selector, Timer, Update};
use ccsched::*;
use std::ptr;

/// Members and keys are the same runs of bytes: some short, some long, many a prefix of another.
pub fn selector(selector: Selector) -> ccsched_selector {
    static TEXT: &[u8; 80] =
        b"fade\0spawn \xff\\ %s\n of the enemies that come in the second wave, from the far left";
    let bytes = |kind, n: u8| {
        let bytes = &TEXT[usize::from(n / 16)..][..1 + usize::from(n % 16) * 4];
        ccsched_selector { kind, function: None, bytes: bytes.as_ptr().cast(), length: bytes.len() }
    };
    let plain = |kind, function| ccsched_selector { kind, function, bytes: ptr::null(), length: 0 };
    match selector {
        Selector::Anonymous => plain(CCSCHED_SELECTOR_NONE, None),
        Selector::Function(n) => plain(CCSCHED_SELECTOR_FUNCTION, hooks::callback(n)),
        Selector::Member(n) => bytes(CCSCHED_SELECTOR_MEMBER, n),
        Selector::Key(n) => bytes(CCSCHED_SELECTOR_KEY, n),
    }
}

fn destroy(args: Args) -> ccsched_context_fn {
    args.context.and(Some(hooks::destructor))
}

/// Every third context has names, so that entries with and without them meet.
fn name(args: Args) -> *const std::ffi::c_char {
    args.context.filter(|context| context % 3 == 0).map_or(ptr::null(), |_| c"hero".as_ptr())
}

impl Library {
    pub fn call(self, op: Op, args: Args) -> Reply {
        let (s, handle, clock) = (self.0, unpack(args.handle), args.clock);
        // SAFETY: see the top of the module.
        ok(unsafe {
            match op {
                Op::Tick(dt) => ccsched_tick(s, dt),
                Op::Update(Update { target, priority, form: Form::Short, .. }) => {
                    let callback = hooks::callback(args.function);
                    ccsched_schedule_update(s, target_pointer(target), callback, priority)
                }
                Op::Timer(Timer { target, interval, repeat, delay, form: Form::Short, .. }) => {
                    let (target, callback) =
                        (target_pointer(target), hooks::callback(args.function));
                    ccsched_schedule_timer(s, target, callback, interval, repeat, delay)
                }
                Op::Update(update) => return self.update(update, args),
                Op::Timer(timer) => return self.timer(timer, args),
                Op::Script(script) => return self.script(script, args),
                Op::Post(..) => return self.post(args),
                Op::PostValue(_) => return self.post_value(args),
                Op::Save(flaw) => return self.save(flaw),
                Op::Restore(_, flaw) => return self.restore(args.save.expect("a save"), flaw),
                Op::Reload(moves) => return self.reload(moves),
                Op::Unupdate(target) => ccsched_unschedule_update(s, target_pointer(target)),
                Op::Unfix(target) => ccsched_unschedule_fixed_update(s, target_pointer(target)),
                Op::Untimer(target, Selector::Function(n)) if n % 2 == 0 => {
                    ccsched_unschedule_timer(s, target_pointer(target), hooks::callback(n))
                }
                Op::Untimer(target, which) => {
                    ccsched_unschedule_timer_ex(s, target_pointer(target), &selector(which))
                }
                Op::Unscript(_) => ccsched_unschedule_script(s, args.script_id),
                Op::PauseTarget(target, true) => ccsched_pause_target(s, target_pointer(target)),
                Op::PauseTarget(target, false) => ccsched_resume_target(s, target_pointer(target)),
                Op::Clear(target) => ccsched_clear_target(s, target_pointer(target)),
                Op::ClearFrom(priority) => ccsched_clear_from(s, priority),
                Op::Cancel(_) => ccsched_cancel(s, handle),
                Op::Pause(_, true) => ccsched_pause_entry(s, handle),
                Op::Pause(_, false) => ccsched_resume_entry(s, handle),
                Op::Restart(_) => ccsched_restart_entry(s, handle),
                Op::SetInterval(_, interval) => ccsched_set_interval(s, handle, interval),
                Op::SetRemaining(_, seconds) => ccsched_set_remaining(s, handle, seconds),
                Op::DropPosts => ccsched_drop_posts(s),
                Op::Scale(_, scale) => ccsched_set_time_scale(s, clock, scale),
                Op::MaxDt(seconds) => ccsched_set_max_dt(s, seconds),
                Op::Cures(flags) => ccsched_set_cures(s, flags),
                Op::DestroyClock(_) => ccsched_destroy_clock(s, clock),
                Op::PauseClock(_, true) => ccsched_pause_clock(s, clock),
                Op::PauseClock(_, false) => ccsched_resume_clock(s, clock),
                Op::FixedStep(_, step, most) => ccsched_set_fixed_step(s, clock, step, most),
                Op::ClockMaxDt(_, seconds) => ccsched_set_clock_max_dt(s, clock, seconds),
                Op::StepTolerance(_, seconds) => ccsched_set_step_tolerance(s, clock, seconds),
                Op::Reserve(updates, timers) => ccsched_reserve(s, updates, timers),
                Op::Diagnose(flags) => ccsched_set_diagnostics(s, flags),
                Op::CallHooks(on) => {
                    hooks::CALL_HOOKS.set(on);
                    let user = ptr::null_mut();
                    ccsched_set_call_hooks(
                        s,
                        on.then_some(hooks::begin),
                        on.then_some(hooks::end),
                        user,
                    )
                }
                Op::Starve(granted, refused) => {
                    memory::starve(granted, refused);
                    CCSCHED_OK
                }
                Op::Destroy => ccsched_destroy(s),
                _ => return self.ask(op, args),
            }
        })
        .map(|()| Answer::Done)
    }

    fn update(self, update: Update, args: Args) -> Reply {
        let desc = ccsched_update_desc {
            target: target_pointer(update.target),
            callback: hooks::callback(args.function),
            context: context_pointer(args.context),
            destroy: destroy(args),
            name: name(args),
            target_name: name(args),
            clock: args.clock,
            priority: update.priority,
            flags: update.flags,
            ..blank()
        };
        // SAFETY: see the top of the module.
        with_handle(|handle| unsafe { ccsched_schedule_update_ex(self.0, &desc, handle) })
    }

    fn timer(self, timer: Timer, args: Args) -> Reply {
        let desc = ccsched_timer_desc {
            target: target_pointer(timer.target),
            callback: hooks::callback(args.function),
            context: context_pointer(args.context),
            destroy: destroy(args),
            name: name(args),
            target_name: name(args),
            selector: selector(timer.selector),
            clock: args.clock,
            interval: timer.interval,
            delay: timer.delay,
            repeat: timer.repeat,
            flags: timer.flags,
            missed: timer.missed,
            max_burst: timer.max_burst,
            ..blank()
        };
        // SAFETY: see the top of the module.
        with_handle(|handle| unsafe { ccsched_schedule_timer_ex(self.0, &desc, handle) })
    }

    fn script(self, script: Script, args: Args) -> Reply {
        let desc = ccsched_script_desc {
            callback: hooks::callback(args.function),
            context: context_pointer(args.context),
            destroy: destroy(args),
            name: name(args),
            clock: args.clock,
            interval: script.interval,
            id: script.id,
            flags: script.flags,
            ..blank()
        };
        let (mut id, mut handle) = (0, ccsched_handle::default());
        // SAFETY: see the top of the module.
        ok(unsafe { ccsched_schedule_script(self.0, &desc, &mut id, &mut handle) })?;
        Ok(Answer::Script(id, pack(handle)))
    }

    fn post(self, args: Args) -> Reply {
        let desc = ccsched_post_desc {
            function: Some(hooks::post),
            context: context_pointer(args.context),
            destroy: destroy(args),
            owner: unpack(args.handle),
            ..blank()
        };
        // SAFETY: see the top of the module.
        with_handle(|handle| unsafe { ccsched_post_ex(self.0, &desc, handle) })
    }
}

pub fn with_handle(call: impl FnOnce(&mut ccsched_handle) -> ccsched_status) -> Reply {
    let mut handle = ccsched_handle::default();
    ok(call(&mut handle))?;
    Ok(Answer::Handle(pack(handle)))
}
