//! Calling the game: callbacks at once, hooks and destructors when the state is whole again.

use super::native_time::Units;
use super::{Id, Model};
use crate::harness::event::{Bits, Context, Event, Handle, Object, Unwind};
use crate::harness::program::Target;

pub struct Pending {
    event: Event,
    /// Neighbours of one batch may run in any order.
    batch: Option<Handle>,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub id: Id,
    pub handle: Handle,
    pub context: Option<Context>,
    pub missed: u64,
    pub late: Units,
}

/// The batch of all that an exception or a running tick has put off.
const PUT_OFF: Handle = Handle::MAX;

#[derive(Clone, Copy)]
pub enum Role {
    Callback(Call),
    Post,
    Hook,
}

impl Model<'_> {
    pub(super) fn queue(&mut self, event: Event) {
        self.pending.push(Pending { event, batch: self.batch });
    }

    pub(super) fn retain(&mut self, target: Target) {
        if self.setup.holds && target != 0 {
            self.native.retains_owed += usize::from(self.batch.is_some());
            self.pending.insert(0, Pending { event: Event::Retain(target), batch: self.batch });
        }
    }

    pub(super) fn release(&mut self, target: Target) {
        if self.setup.holds && target != 0 {
            let release = Pending { event: Event::Release(target), batch: self.batch };
            if self.is_native() && self.puts_off_releases() {
                self.native.late_releases.push(Pending { batch: Some(PUT_OFF), ..release });
            } else {
                self.pending.push(release);
            }
        }
    }

    fn puts_off_releases(&self) -> bool {
        self.ticks > 0 || self.native.retains_owed > 0
    }

    pub(super) fn catch_up_on_releases(&mut self) {
        if !self.puts_off_releases() {
            self.pending.append(&mut self.native.late_releases);
        }
    }

    pub(super) fn destroy_context(&mut self, context: Option<Context>) {
        let Some(context) = context else { return };
        if self.current_call().is_some_and(|call| call.context == Some(context)) {
            self.orphan = Some(context);
        } else {
            self.queue(Event::Destructor(context));
        }
    }

    pub(super) fn in_any_order(&mut self, work: impl FnOnce(&mut Self)) {
        self.batch = Some(self.next_serial());
        work(self);
        self.batch = None;
    }

    /// Runs the hooks and destructors that are owed. A call that one of them makes runs only its own.
    pub(super) fn run_pending(&mut self) -> Result<(), Unwind> {
        let mut line = std::mem::take(&mut self.pending);
        let mut parting = std::mem::take(&mut self.cocos.parting_release);
        let mut result = Ok(());
        // What is left at destruction joins the rest of that work.
        while result.is_ok() && !self.is_ending() {
            if line.is_empty() {
                line.append(&mut parting);
            }
            if line.is_empty() {
                line.append(&mut self.pending);
            }
            if line.is_empty() {
                break;
            }
            result = self.run_one_of(&mut line);
        }
        self.pending.splice(..0, line);
        self.cocos.parting_release.append(&mut parting);
        result
    }

    /// What an exception leaves undone has no stated order.
    pub(super) fn put_off_pending(&mut self) {
        self.pending.append(&mut self.cocos.parting_release);
        self.pending.iter_mut().for_each(|rest| rest.batch = Some(PUT_OFF));
    }

    pub(super) fn run_one_of(&mut self, line: &mut Vec<Pending>) -> Result<(), Unwind> {
        let (hint, batch) = (self.game.hint(), line[0].batch);
        let choice = line
            .iter()
            .take_while(|next| self.destroyed || (batch.is_some() && next.batch == batch))
            .position(|next| Some(&next.event) == hint);
        let Pending { event, batch } = line.remove(choice.unwrap_or(0));
        // A restore's retains are the only ones in a batch. All others run before anything can throw.
        let is_of_restore = matches!(event, Event::Retain(_)) && batch.is_some();
        let result = self.enter(Role::Hook, event);
        if is_of_restore {
            self.native.retains_owed -= 1;
            self.catch_up_on_releases();
        }
        result
    }

    pub(super) fn enter(&mut self, role: Role, event: Event) -> Result<(), Unwind> {
        self.frames.push(role);
        let result = self.game.receive(self, event);
        self.frames.pop();
        result
    }

    /// Runs the game's code as if the caller had done so itself, outside the scheduler.
    pub(super) fn outside(&mut self, event: Event) -> Result<(), Unwind> {
        self.game.receive(self, event)
    }

    /// Makes a callback or a post, between the profiler's hooks.
    pub(super) fn call(&mut self, role: Role, object: Object, event: Event) -> Result<(), Unwind> {
        if !self.call_hooks {
            return self.enter(role, event);
        }
        self.enter(Role::Hook, Event::Begin(object))?;
        let result = self.enter(role, event);
        self.enter(Role::Hook, Event::End(object)).and(result)
    }

    /// Calls an entry, then does `bookkeeping` even if it threw, then runs the hooks.
    pub(super) fn call_entry<T>(
        &mut self,
        call: Call,
        dt: f32,
        bookkeeping: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Unwind> {
        let entry = &self.entries[call.id];
        let object = call.context.map_or(Object::Target(entry.target), Object::Context);
        let event = Event::Call { function: entry.function, object, dt: Bits(dt) };
        let result = self.call(Role::Callback(call), object, event);
        let orphan = self.orphan.take();
        self.destroy_context(orphan);
        let outcome = bookkeeping(self);
        result?;
        self.run_pending()?;
        Ok(outcome)
    }

    pub(super) fn describe_call(&self, id: Id) -> Call {
        let entry = &self.entries[id];
        Call { id, handle: entry.handle, context: entry.context, missed: 0, late: 0 }
    }

    pub(super) fn current_call(&self) -> Option<Call> {
        self.frames.iter().rev().find_map(|frame| match *frame {
            Role::Callback(call) => Some(call),
            Role::Post | Role::Hook => None,
        })
    }

    pub(super) fn may_tick(&self) -> bool {
        self.frames.last().is_none_or(|frame| matches!(*frame, Role::Post))
    }
}
