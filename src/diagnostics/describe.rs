//! All that is known about an entry, copied out so that it stays good while host code runs.

use super::Name;
use crate::driver::{Post, Turn};
use crate::host::{Call, Callback, Pointer};
use crate::state::{Core, ENDLESS, Flags, Handle, Kind, Timing};
use crate::store::{Id, NONE, Tag};

pub struct Description {
    pub handle: Handle,
    pub kind: Kind,
    pub target: Pointer,
    pub callback: Option<Callback>,
    pub object: Pointer,
    /// The address that best tells its code apart: a member pointer's first word, or else the
    /// function's. Members may share a trampoline.
    pub code: usize,
    pub clock: u64,
    pub priority: i32,
    pub script_id: u32,
    pub timing: Timing,
    pub paused: bool,
    pub target_paused: bool,
    pub clock_paused: bool,
    pub name: Name,
    pub target_name: Name,
}

impl Core {
    fn text_of(&self, label: Id) -> Option<Name> {
        self.labels
            .get(label)
            .filter(|&(tag, _)| tag == Tag::Text)
            .map(|(_, bytes)| Name::escaped(bytes))
    }

    /// The fields that come from the target's record, which may be `NONE`.
    fn describe_target(&self, handle: Handle, kind: Kind, target: Id) -> Description {
        Description {
            handle,
            kind,
            target: self.entries.target_pointer(target),
            callback: None,
            object: self.entries.target_pointer(target),
            code: 0,
            clock: 0,
            priority: 0,
            script_id: 0,
            timing: Timing::default(),
            paused: false,
            target_paused: false,
            clock_paused: false,
            name: Name::default(),
            target_name: self
                .entries
                .get_target(target)
                .and_then(|record| self.text_of(record.name()))
                .unwrap_or_default(),
        }
    }

    fn call_and_timing(&mut self, id: Id) -> Option<(Call, Timing)> {
        Some(match self.entries[id].kind {
            Kind::Update | Kind::FixedUpdate => {
                let (lanes, at) = self.update_lane(id);
                (lanes.row(at).0, Timing { calls_left: ENDLESS, ..Timing::default() })
            }
            Kind::Timer | Kind::Script if self.is_native() => self.native_timing(id),
            Kind::Timer | Kind::Script => (self.cocos_timer(id).call, self.cocos_timing(id)),
            Kind::Owner | Kind::Post => return None,
        })
    }

    #[inline(never)]
    pub fn describe(&mut self, id: Id) -> Description {
        let entry = self.entries[id];
        let mut about = self.describe_target(self.entries.handle(id), entry.kind, entry.target);
        about.target_paused = self.is_paused_by_target(id);
        let Some((call, timing)) = self.call_and_timing(id) else { return about };
        (about.callback, about.object, about.timing) = (Some(call.function), call.object, timing);
        about.code = match self.labels.get(entry.selector()) {
            Some((Tag::Member, bytes)) => {
                bytes.first_chunk().map_or(call.address(), |&word| usize::from_ne_bytes(word))
            }
            _ => call.address(),
        };
        about.name = self.text_of(self.name_of(id).unwrap_or(entry.selector())).unwrap_or_default();
        about.paused = entry.flags.any(Flags::PAUSED);
        about.priority = if entry.is_update() { self.priority(id) } else { 0 };
        about.script_id = if entry.kind == Kind::Script { entry.identity } else { 0 };
        if self.is_native() {
            let clock = &self.native.clocks[entry.clock];
            (about.clock, about.clock_paused) = (clock.id(), clock.paused);
        }
        about
    }

    #[inline(always)]
    pub fn describe_if_observed(&mut self, id: Id) -> Option<Description> {
        self.diagnostics.is_observing().then(|| self.describe(id))
    }

    pub fn describe_post(&self, handle: Handle, post: &Post) -> Description {
        let owner =
            self.entries.resolve(post.owner).map_or(NONE, |owner| self.entries[owner].target);
        Description {
            object: post.context,
            code: post.function.map_or(0, |function| function as usize),
            timing: Timing { calls_left: 1, ..Timing::default() },
            ..self.describe_target(handle, Kind::Post, owner)
        }
    }
}

/// Has `visit`, which is host code, see each entry and post that is there throughout.
pub fn visit_entries(turn: &mut Turn, mut visit: impl FnMut(&Description)) {
    each_entry(turn, &mut |turn, about| turn.host(|| visit(about)));
}

pub(super) fn each_entry(turn: &mut Turn, visit: &mut dyn FnMut(&mut Turn, &Description)) {
    let (entries, posts) = (0..turn.core().entries.end(), turn.post_handles());
    let (newer, was_alive) = (turn.core().entries.next_serial(), turn.alive().is_ok());
    let mut visit = |turn: &mut Turn, handle| {
        if let Some(about) =
            turn.describe(handle).ok().filter(|_| turn.alive().is_ok() == was_alive)
        {
            visit(turn, &about);
        }
    };
    for id in entries {
        if turn.core().entries.get(id).is_some_and(|entry| entry.serial < newer) {
            let handle = turn.core().entries.handle(id);
            visit(turn, handle);
        }
    }
    posts.for_each(|handle| visit(turn, handle));
}
