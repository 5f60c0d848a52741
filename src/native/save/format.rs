//! The records of the stored format. Saved games depend on them: a change needs a new version, and
//! the reader must go on reading the old ones.

use super::stored::{Stored, records};
use crate::error::{Error, Result, require_intact};
use crate::handle::Kind;
use crate::limits::CCSCHED_MAX_KEY_LENGTH;
use crate::native::timer::{Counts, Phase};
use crate::registry::Flags;
use crate::spec::SelectorKind;
use twox_hash::XxHash3_64;

const MAGIC: u64 = u64::from_le_bytes(*b"ccsched\0");
const VERSION: u32 = 2;

const CUT_OFF: Error = Error::Damaged(&"it is cut off");

records! {
    /// Every version begins like this.
    struct Envelope {
        magic: u64,
        version: u32,
        /// The XXH3 hash of all that follows the envelope.
        checksum: u64,
        /// Of the whole, envelope included.
        length: u64,
    }

    struct Header {
        max_dt: f64,
        next_serial: u64,
        next_clock_serial: u64,
        next_script_id: u32,
        /// How many records of each kind follow.
        clocks: u32,
        updates: u32,
        timers: u32,
    }

    struct ClockRecord {
        id: u64,
        /// Its parent's place, or 0.
        parent: u32,
        paused: u32,
        scale: f64,
        time: i64,
        ticks: i64,
        /// For a child that is not paused: its parent's reading at its own `time` and `ticks`.
        parent_time: i64,
        parent_ticks: i64,
        step: i64,
        tolerance: i64,
        gathered: i64,
        simulated: i64,
        max_steps: u32,
    }

    /// What follows a `ClockRecord` from version 2 on.
    struct ClockExtension {
        serial: u64,
        max_dt: f64,
        /// Whether a fixed step has begun, and the clock was paused before its calls.
        owes_step: u8,
    }

    /// What every entry begins with. From version 2 on, its tag follows.
    struct EntryRecord {
        serial: u64,
        index: u32,
        /// Its clock's place.
        clock: u32,
        kind: u8,
        flags: u8,
        target_id: u64,
        callback_id: u64,
        context_id: u64,
    }

    /// The rest of an update, a fixed update or an owner, but for its texts.
    struct UpdateRecord {
        priority: i32,
    }

    /// The rest of a timer or a script entry, but for its texts.
    struct TimerRecord {
        selector: u8,
        phase: u8,
        counts: u8,
        deadline: i64,
        last: i64,
        interval: i64,
        delay: i64,
        calls: u32,
        missed: u32,
        calls_left: u32,
    }

    /// In version 1 the names come last, each behind one of these.
    struct NameRecord {
        /// The entry's index.
        index: u32,
        is_timer: u8,
        /// Whether this is the name of the entry's target.
        is_target: u8,
    }
}

/// No entry of any version is shorter.
pub const SHORTEST_ENTRY: usize = EntryRecord::SIZE + UpdateRecord::SIZE;

// An entry's flags are its two pause flags, and these.
pub const PAUSES: Flags = Flags::PAUSED.union(Flags::TARGET_PAUSED);
pub const HAS_TARGET: u8 = 4;
pub const HAS_NAME: u8 = 8;
pub const HAS_TARGET_NAME: u8 = 16;

// A constant is stored as its place in one of these lists.
pub const KINDS: [Kind; 5] =
    [Kind::Update, Kind::FixedUpdate, Kind::Timer, Kind::Script, Kind::Owner];
pub const COUNTS: [Counts; 3] = [Counts::Seconds, Counts::Ticks, Counts::Steps];
pub const PHASES: [Phase; 4] = [Phase::Start, Phase::Delay, Phase::EndlessDelay, Phase::Period];
pub const SELECTORS: [SelectorKind; 4] =
    [SelectorKind::Function, SelectorKind::Member, SelectorKind::Key, SelectorKind::Script];
pub const NO_SELECTOR: u8 = 4;

pub fn decode<T: Copy, const N: usize>(list: [T; N], code: u8) -> Result<T> {
    list.get(usize::from(code)).copied().ok_or(Error::Damaged(&"it has an unknown constant"))
}

/// Whether the bytes of such a selector are stored. Pointers mean nothing in another process.
pub fn is_stored(kind: SelectorKind) -> bool {
    matches!(kind, SelectorKind::Key | SelectorKind::Script)
}

/// It writes what fits, and counts the rest.
pub struct Writer<'a> {
    pub bytes: &'a mut [u8],
    /// All that it has been given, whether that fitted or not.
    pub len: usize,
}

impl Writer<'_> {
    pub fn has_overflowed(&self) -> bool {
        self.len > self.bytes.len()
    }

    fn room(&mut self, len: usize) -> Option<&mut [u8]> {
        let start = self.len;
        self.len = start.saturating_add(len);
        self.bytes.get_mut(start..)?.get_mut(..len)
    }

    pub fn record<R: Stored>(&mut self, record: &R) {
        if let Some(mut room) = self.room(R::SIZE) {
            record.write(&mut room);
        }
    }

    /// Writes a length and then the bytes, if there is a text.
    pub fn text(&mut self, text: Option<&[u8]>) {
        let Some(text) = text else { return };
        self.record(&(text.len() as u32));
        if let Some(room) = self.room(text.len()) {
            room.copy_from_slice(text);
        }
    }
}

/// Writes the envelope over the first bytes, if there are enough for one.
pub fn seal(bytes: &mut [u8]) {
    let length = bytes.len() as u64;
    if let Some((mut start, contents)) = bytes.split_at_mut_checked(Envelope::SIZE) {
        let checksum = XxHash3_64::oneshot(contents);
        Envelope { magic: MAGIC, version: VERSION, checksum, length }.write(&mut start);
    }
}

pub struct Reader<'a> {
    pub rest: &'a [u8],
    pub version: u32,
}

impl<'a> Reader<'a> {
    /// Checks the envelope, and goes on behind it.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (mut start, rest) = bytes.split_at_checked(Envelope::SIZE).ok_or(CUT_OFF)?;
        let Envelope { magic, version, checksum, length } = Envelope::read(&mut start);
        if magic != MAGIC || version == 0 {
            Err(Error::Damaged(&"it does not come from ccsched_save"))
        } else if version > VERSION {
            Err(Error::TooNew)
        } else if length > bytes.len() as u64 {
            Err(CUT_OFF)
        } else if length < bytes.len() as u64 {
            Err(Error::Damaged(&"it is longer than it says"))
        } else if checksum != XxHash3_64::oneshot(rest) {
            Err(Error::Damaged(&"its checksum is wrong"))
        } else {
            Ok(Self { rest, version })
        }
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or(CUT_OFF)
    }

    pub fn record<R: Stored>(&mut self) -> Result<R> {
        Ok(R::read(&mut self.take(R::SIZE)?))
    }

    /// Reads a record that version 1 lacks. There it gives `default` in its place.
    pub fn extension<R: Stored>(&mut self, default: R) -> Result<R> {
        if self.version == 1 { Ok(default) } else { self.record() }
    }

    pub fn text(&mut self) -> Result<&'a [u8]> {
        let len = self.record::<u32>()?;
        require_intact(len <= CCSCHED_MAX_KEY_LENGTH, &"a key or a name is too long")?;
        self.take(len as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Saving stores these by casting them, so their declarations are part of the format.
    #[test]
    fn each_constant_has_the_value_that_is_stored() {
        assert_eq!(KINDS.map(|kind| kind as u8), [0, 1, 2, 3, 4]);
        assert_eq!(COUNTS.map(|counts| counts as u8), [0, 1, 2]);
        assert_eq!(PHASES.map(|phase| phase as u8), [0, 1, 2, 3]);
        assert_eq!(SELECTORS.map(|kind| kind as u8), [0, 1, 2, 3]);
        assert_eq!([Flags::PAUSED, Flags::TARGET_PAUSED].map(|flag| flag.bits()), [1, 2]);
    }
}
