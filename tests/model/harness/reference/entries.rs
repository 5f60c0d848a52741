//! What all profiles know of an entry.

use super::cocos_timers::CocosTimer;
use super::native_timers::NativeTimer;
use super::{Id, Model};
use crate::harness::event::{Args, Context, Handle, Object};
use crate::harness::program::{Selector, Target};
use ccsched::{CCSCHED_FLAG_PAUSED, CCSCHED_FOREVER};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    Update = ccsched::CCSCHED_KIND_UPDATE as isize,
    Fixed = ccsched::CCSCHED_KIND_FIXED_UPDATE as isize,
    Timer = ccsched::CCSCHED_KIND_TIMER as isize,
    Script = ccsched::CCSCHED_KIND_SCRIPT as isize,
    #[default]
    Owner = ccsched::CCSCHED_KIND_OWNER as isize,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub kind: Kind,
    pub target: Target,
    pub function: u8,
    pub context: Option<Context>,
    pub handle: Handle,
    /// Whether its handle reaches it.
    pub live: bool,
    /// Cocos: clearing has cancelled this update.
    pub cleared: bool,
    /// The flag that its handle reaches.
    pub paused: bool,
    pub clock: usize,
    pub priority: i32,
    pub selector: Selector,
    pub script_id: u32,
    pub repeat: u32,
    pub count: u64,
    /// Native: the last round that it must sit out.
    pub born: u64,
    pub cocos: CocosTimer,
    pub native: NativeTimer,
}

impl Entry {
    pub fn object(&self) -> Object {
        self.context.map_or(Object::Target(self.target), Object::Context)
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.kind, Kind::Timer | Kind::Script)
    }

    pub fn is_update(&self) -> bool {
        matches!(self.kind, Kind::Update | Kind::Fixed)
    }

    pub fn is_stepped(&self) -> bool {
        self.kind == Kind::Fixed || self.native.fixed_step
    }

    pub fn is_endless(&self) -> bool {
        self.repeat >= CCSCHED_FOREVER - 1
    }

    pub fn is_spent(&self) -> bool {
        !self.is_endless() && self.count > u64::from(self.repeat)
    }
}

impl Model<'_> {
    pub(super) fn new_entry(
        &mut self,
        kind: Kind,
        target: Target,
        flags: u32,
        args: Args,
    ) -> Entry {
        Entry {
            kind,
            target,
            function: args.function,
            context: self.take_context(args),
            handle: self.next_serial(),
            live: true,
            paused: target == 0 && flags & CCSCHED_FLAG_PAUSED != 0,
            clock: args.clock as usize,
            repeat: CCSCHED_FOREVER,
            born: self.native.round,
            ..Entry::default()
        }
    }

    pub(super) fn add(&mut self, entry: Entry) -> Id {
        self.entries.push(entry);
        self.entries.len() - 1
    }

    /// Makes an entry stale and has its context destroyed.
    pub(super) fn discard(&mut self, id: Id) {
        self.entries[id].live = false;
        let context = self.entries[id].context.take();
        self.destroy_context(context);
    }

    /// The live entries that pass a test, oldest first.
    pub(super) fn live(&self, test: impl Fn(&Entry) -> bool) -> Vec<Id> {
        (0..self.entries.len())
            .filter(|&id| self.entries[id].live && test(&self.entries[id]))
            .collect()
    }

    pub(super) fn first_live(&self, test: impl Fn(&Entry) -> bool) -> Option<Id> {
        self.entries.iter().position(|entry| entry.live && test(entry))
    }

    pub(super) fn by_handle(&self, handle: Handle) -> Option<Id> {
        self.first_live(|entry| entry.handle == handle)
    }

    pub(super) fn by_script_id(&self, id: u32) -> Option<Id> {
        self.first_live(|entry| entry.kind == Kind::Script && entry.script_id == id)
    }

    /// The oldest timer with this selector; with `unspent`, the oldest that has calls left.
    pub(super) fn by_selector(
        &self,
        target: Target,
        selector: Selector,
        unspent: bool,
    ) -> Option<Id> {
        self.first_live(|entry| {
            selector != Selector::Anonymous
                && (entry.target, entry.selector) == (target, selector)
                && !(unspent && entry.is_spent())
        })
    }

    /// Unschedules an entry of any kind, as its profile does.
    pub(super) fn unschedule(&mut self, id: Id) {
        match self.entries[id].kind {
            _ if self.is_native() => self.native_remove(id),
            Kind::Update | Kind::Fixed => self.cocos_unschedule_update(id),
            Kind::Timer => self.cocos_remove_timer(id),
            // It stays in the list, with its context, until the walk reaches it.
            Kind::Script => self.entries[id].live = false,
            Kind::Owner => self.discard(id),
        }
    }
}
