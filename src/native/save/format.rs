//! The records of the stored format. Saved games depend on them: a change needs a new version, and
//! the reader must go on reading the old ones.

use crate::error::{Error, Result, require_intact};
use crate::handle::Kind;
use crate::limits::CCSCHED_MAX_KEY_LENGTH;
use crate::native::timer::{Counts, Phase};
use crate::registry::Flags;
use crate::spec::SelectorKind;
use twox_hash::XxHash3_64;
use zerocopy::little_endian::{F64, I32, I64, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes};

const MAGIC: [u8; 8] = *b"ccsched\0";
const VERSION: u32 = 2;

const CUT_OFF: Error = Error::Damaged(&"it is cut off");

/// Every version begins like this.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Envelope {
    magic: [u8; 8],
    version: U32,
    /// The XXH3 hash of all that follows the envelope.
    checksum: U64,
    /// Of the whole, envelope included.
    length: U64,
}

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Header {
    pub max_dt: F64,
    pub next_serial: U64,
    pub next_clock_serial: U64,
    pub next_script_id: U32,
    /// How many records of each kind follow.
    pub clocks: U32,
    pub updates: U32,
    pub timers: U32,
}

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct ClockRecord {
    pub id: U64,
    /// Its parent's place, or 0.
    pub parent: U32,
    pub paused: U32,
    pub scale: F64,
    pub time: I64,
    pub ticks: I64,
    /// For a child that is not paused: its parent's reading at its own `time` and `ticks`.
    pub parent_time: I64,
    pub parent_ticks: I64,
    pub step: I64,
    pub tolerance: I64,
    pub gathered: I64,
    pub simulated: I64,
    pub max_steps: U32,
}

/// What follows a `ClockRecord` from version 2 on.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct ClockExtension {
    pub serial: U64,
    pub max_dt: F64,
    /// Whether a fixed step has begun, and the clock was paused before its calls.
    pub owes_step: u8,
}

/// What every entry begins with. From version 2 on, its tag follows.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct EntryRecord {
    pub serial: U64,
    pub index: U32,
    /// Its clock's place.
    pub clock: U32,
    pub kind: u8,
    pub flags: u8,
    pub target_id: U64,
    pub callback_id: U64,
    pub context_id: U64,
}

/// The rest of an update, a fixed update or an owner, but for its texts.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct UpdateRecord {
    pub priority: I32,
}

/// The rest of a timer or a script entry, but for its texts.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct TimerRecord {
    pub selector: u8,
    pub phase: u8,
    pub counts: u8,
    pub deadline: I64,
    pub last: I64,
    pub interval: I64,
    pub delay: I64,
    pub calls: U32,
    pub missed: U32,
    pub calls_left: U32,
}

/// In version 1 the names come last, each behind one of these.
#[derive(FromBytes)]
#[repr(C)]
pub struct NameRecord {
    /// The entry's index.
    pub index: U32,
    pub is_timer: u8,
    /// Whether this is the name of the entry's target.
    pub is_target: u8,
}

/// No entry of any version is shorter.
pub const SHORTEST_ENTRY: usize = size_of::<EntryRecord>() + size_of::<UpdateRecord>();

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

    pub fn record<R: IntoBytes + Immutable + ?Sized>(&mut self, record: &R) {
        if let Some(room) = self.bytes.get_mut(self.len..) {
            let _ = record.write_to_prefix(room);
        }
        self.len = self.len.saturating_add(size_of_val(record));
    }

    /// Writes a length, and then the bytes.
    pub fn text(&mut self, text: &[u8]) {
        self.record(&U32::new(text.len() as u32));
        self.record(text);
    }
}

/// Writes the envelope over the first bytes, if there are enough for one.
pub fn seal(bytes: &mut [u8]) {
    let length = U64::new(bytes.len() as u64);
    if let Some((start, contents)) = bytes.split_at_mut_checked(size_of::<Envelope>()) {
        let checksum = XxHash3_64::oneshot(contents).into();
        let envelope = Envelope { magic: MAGIC, version: VERSION.into(), checksum, length };
        start.copy_from_slice(envelope.as_bytes());
    }
}

pub struct Reader<'a> {
    pub rest: &'a [u8],
    pub version: u32,
}

impl<'a> Reader<'a> {
    /// Checks the envelope, and goes on behind it.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (envelope, rest) = Envelope::read_from_prefix(bytes).or(Err(CUT_OFF))?;
        let (version, length) = (envelope.version.get(), envelope.length.get());
        if envelope.magic != MAGIC || version == 0 {
            Err(Error::Damaged(&"it does not come from ccsched_save"))
        } else if version > VERSION {
            Err(Error::TooNew)
        } else if length > bytes.len() as u64 {
            Err(CUT_OFF)
        } else if length < bytes.len() as u64 {
            Err(Error::Damaged(&"it is longer than it says"))
        } else if envelope.checksum != XxHash3_64::oneshot(rest) {
            Err(Error::Damaged(&"its checksum is wrong"))
        } else {
            Ok(Self { rest, version })
        }
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or(CUT_OFF)
    }

    pub fn record<R: FromBytes>(&mut self) -> Result<R> {
        R::read_from_bytes(self.take(size_of::<R>())?).or(Err(CUT_OFF))
    }

    /// Reads a record that version 1 lacks. There it gives `default` in its place.
    pub fn extension<R: FromBytes>(&mut self, default: R) -> Result<R> {
        if self.version == 1 { Ok(default) } else { self.record() }
    }

    pub fn text(&mut self) -> Result<&'a [u8]> {
        let len = self.record::<U32>()?.get();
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
