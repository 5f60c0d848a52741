//! Reading the records of every version. The checksum finds accidents, but anyone can forge one, so
//! every field is checked too.

use super::binding::Ids;
use super::format::{
    self, COUNTS, ClockExtension, ClockRecord, EntryRecord, HAS_NAME, HAS_TARGET, HAS_TARGET_NAME,
    Header, KINDS, NO_SELECTOR, NameRecord, PAUSES, PHASES, Reader, SELECTORS, SHORTEST_ENTRY,
    TimerRecord, UpdateRecord, decode,
};
use crate::error::{Error, Result, require_intact};
use crate::handle::{CLOCK_PLACE_BITS, Handle, Kind, Tag};
use crate::host::Call;
use crate::limits::{CCSCHED_MAX_CALLS_PER_TICK, CCSCHED_MAX_ENTRIES};
use crate::native::clocks::{ClockId, Clocks, Reading, SavedClock};
use crate::native::members::EntryId;
use crate::native::steps::Steps;
use crate::native::time;
use crate::native::timer::{Policy, Timer};
use crate::native::updates::Update;
use crate::registry::Flags;
use crate::spec::{ENDLESS, Selector, SelectorKind};
use crate::store::Id;

/// A scheduler would take years to use so many.
const MOST_SERIALS: u64 = 1 << 55;

pub const BAD_ENTRY: &&str = &"an entry is out of range";

/// What every kind of entry has, once it has been checked.
pub struct SavedEntry<'a> {
    pub handle: Handle,
    pub kind: Kind,
    pub flags: Flags,
    pub has_target: bool,
    /// A function or a member has no bytes yet.
    pub selector: Option<Selector<'a>>,
    pub ids: Ids,
    pub name: Option<&'a [u8]>,
    pub target_name: Option<&'a [u8]>,
}

fn is_cap(max_dt: f64) -> bool {
    time::is_positive(max_dt) && !time::is_nan(max_dt)
}

impl<'a> Reader<'a> {
    pub fn header(&mut self) -> Result<Header> {
        let header: Header = self.record()?;
        let entries = u64::from(header.updates) + u64::from(header.timers);
        let most = (self.rest.len() / SHORTEST_ENTRY).min(CCSCHED_MAX_ENTRIES as usize);
        let is_sound = entries <= most as u64
            && (1..MOST_SERIALS).contains(&header.next_serial)
            && is_cap(header.max_dt);
        require_intact(is_sound, &"its header is out of range").map(|()| header)
    }

    pub fn clock(&mut self) -> Result<SavedClock> {
        let record: ClockRecord = self.record()?;
        let extension = self.extension(ClockExtension {
            serial: record.id >> CLOCK_PLACE_BITS,
            max_dt: f64::INFINITY,
            owes_step: 0,
        })?;
        let steps = Steps {
            length: record.step,
            most: record.max_steps,
            tolerance: record.tolerance,
            gathered: record.gathered,
            simulated: record.simulated,
            is_owed: extension.owes_step == 1,
            ..Steps::DEFAULT
        };
        let clock = SavedClock {
            id: record.id,
            serial: extension.serial,
            parent: record.parent,
            paused: record.paused == 1,
            scale: record.scale,
            max_dt: extension.max_dt,
            steps,
            origin: Reading { time: record.time, ticks: record.ticks },
            parent_origin: Reading { time: record.parent_time, ticks: record.parent_ticks },
        };
        let is_sound = steps.is_sound()
            && record.paused <= 1
            && extension.owes_step <= 1
            && is_cap(clock.max_dt);
        require_intact(is_sound, &"a clock is out of range").map(|()| clock)
    }

    /// Reads an update, a fixed update or an owner. It has no callback yet.
    pub fn update(&mut self, header: &Header, clocks: &Clocks) -> Result<(SavedEntry<'a>, Update)> {
        let (mut entry, clock, flags) = self.entry(Handle::UPDATES, header, clocks)?;
        let is_owner = entry.kind == Kind::Owner && !entry.flags.contains(Flags::PAUSED);
        let is_update = matches!(entry.kind, Kind::Update | Kind::FixedUpdate);
        require_intact(is_owner || is_update, BAD_ENTRY)?;
        let priority = self.record::<UpdateRecord>()?.priority;
        self.names(&mut entry, flags)?;
        Ok((entry, Update { call: Call::VACANT, clock, priority }))
    }

    /// Reads a timer or a script entry. It has no callback yet, and its times are not checked.
    pub fn timer(&mut self, header: &Header, clocks: &Clocks) -> Result<(SavedEntry<'a>, Timer)> {
        let (mut entry, clock, flags) = self.entry(Handle::TIMERS, header, clocks)?;
        let record: TimerRecord = self.record()?;
        entry.selector = self.selector(&entry, record.selector)?;
        self.names(&mut entry, flags)?;
        let (calls, left) = (record.calls, record.calls_left);
        let policy = Policy(record.missed);
        let has_counts = (1..=calls).contains(&left)
            && (calls != ENDLESS || left == ENDLESS)
            && (policy.0 <= CCSCHED_MAX_CALLS_PER_TICK || policy.0 == Policy::RESTART.0);
        require_intact(has_counts, BAD_ENTRY)?;
        let timer = Timer {
            deadline: record.deadline,
            last: record.last,
            interval: record.interval,
            delay: record.delay,
            calls,
            calls_left: left,
            policy,
            clock,
            counts: decode(COUNTS, record.counts)?,
            phase: decode(PHASES, record.phase)?,
            ..Timer::BLANK
        };
        Ok((entry, timer))
    }

    /// Reads what every entry begins with. It also gives its clock, and its flags as they are stored.
    #[inline(always)] // Its large result is then not copied.
    fn entry(
        &mut self,
        table: u32,
        header: &Header,
        clocks: &Clocks,
    ) -> Result<(SavedEntry<'a>, ClockId, u8)> {
        let record: EntryRecord = self.record()?;
        let tag = Tag::from_number(self.extension(Tag::NONE.number())?);
        let (serial, index) = (record.serial, record.index);
        // A slab adds a page only when it is full, so no index lies far above the limit.
        let is_in_range =
            (1..header.next_serial).contains(&serial) && index < CCSCHED_MAX_ENTRIES + 1024;
        let tag = tag.filter(|_| is_in_range).ok_or(Error::Damaged(&"a handle is out of range"))?;

        let has_target = record.flags & HAS_TARGET != 0;
        let mut allowed = Flags::PAUSED.bits() as u8 | HAS_NAME;
        if has_target {
            allowed |= PAUSES.bits() as u8 | HAS_TARGET | HAS_TARGET_NAME;
        }
        require_intact(record.flags & !allowed == 0, BAD_ENTRY)?;
        let entry = SavedEntry {
            handle: Handle::new(table, tag, serial, index),
            kind: decode(KINDS, record.kind)?,
            flags: Flags::from_bits_retain(record.flags.into()) & PAUSES,
            has_target,
            selector: None,
            ids: Ids {
                target: record.target_id,
                callback: record.callback_id,
                context: record.context_id,
            },
            name: None,
            target_name: None,
        };
        let clock = clocks.at_place(record.clock).ok_or(Error::Damaged(BAD_ENTRY))?;
        Ok((entry, clock, record.flags))
    }

    /// Reads a timer's selector, as far as it is stored, and checks that it suits the entry.
    fn selector(&mut self, entry: &SavedEntry, code: u8) -> Result<Option<Selector<'a>>> {
        if code == NO_SELECTOR {
            return require_intact(entry.kind == Kind::Timer, BAD_ENTRY).map(|()| None);
        }
        let kind = decode(SELECTORS, code)?;
        let bytes = if format::is_stored(kind) { self.text()? } else { &[] };
        let selector = Selector { kind, bytes };
        let is_sound = match kind {
            SelectorKind::Script => {
                entry.kind == Kind::Script && !entry.has_target && selector.script_id() != 0
            }
            _ => entry.kind == Kind::Timer && entry.has_target,
        };
        require_intact(is_sound, BAD_ENTRY).map(|()| Some(selector))
    }

    fn names(&mut self, entry: &mut SavedEntry<'a>, flags: u8) -> Result<()> {
        entry.name = (flags & HAS_NAME != 0).then(|| self.text()).transpose()?;
        entry.target_name = (flags & HAS_TARGET_NAME != 0).then(|| self.text()).transpose()?;
        Ok(())
    }

    /// Reads one of the names with which version 1 ends: its entry, whether it names that entry's
    /// target, and its text. At the end of the bytes it gives `None`.
    pub fn trailing_name(&mut self) -> Result<Option<(EntryId, bool, &'a [u8])>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        require_intact(self.version == 1, &"it goes on behind its last entry")?;
        let (record, name): (NameRecord, _) = (self.record()?, self.text()?);
        let id = match record.is_timer {
            0 => Id::new(record.index).map(EntryId::Update),
            1 => Id::new(record.index).map(EntryId::Timer),
            _ => None,
        };
        let id = id.filter(|_| record.is_target <= 1).ok_or(Error::Damaged(BAD_ENTRY))?;
        Ok(Some((id, record.is_target == 1, name)))
    }
}
