//! The records of the stored format. Saved games depend on them: a change needs a new version, and
//! the reader must go on reading the old ones.

use super::bytes::{CUT_OFF, Field, Reader, Record, record};
use crate::error::{Error, Result};
use crate::handle::Kind;
use crate::native::timer::{Counts, Phase};
use crate::spec::SelectorKind;

const MAGIC: u64 = u64::from_le_bytes(*b"ccsched\0");
const VERSION: u32 = 1;

record! {
    /// Every version begins like this.
    Envelope {
        magic: u64,
        version: u32,
        /// The CRC-32 of all that follows the envelope.
        checksum: u32,
        /// Of the whole, envelope included.
        length: u64,
    }
}

record! {
    Header {
        max_dt: f64,
        next_serial: u64,
        next_clock_serial: u64,
        next_script_id: u32,
        /// How many records of each kind follow.
        clocks: u32,
        updates: u32,
        timers: u32,
    }
}

record! {
    ClockRecord {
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
}

record! {
    /// What every entry begins with.
    EntryRecord {
        serial: u64,
        index: u32,
        /// Its clock's place.
        clock: u32,
        target_id: u64,
        callback_id: u64,
        context_id: u64,
        kind: u8,
        flags: u8,
    }
}

record! {
    /// It follows the `EntryRecord` of an update, a fixed update or an owner.
    UpdateRecord {
        priority: i32,
    }
}

record! {
    /// It follows the `EntryRecord` of a timer or a script entry.
    TimerRecord {
        counts: u8,
        phase: u8,
        deadline: i64,
        last: i64,
        interval: i64,
        delay: i64,
        calls_left: u32,
        calls: u32,
        missed: u32,
        selector: u8,
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct EntryFlags: u8 {
        const PAUSED = 1;
        const TARGET_PAUSED = 2;
        const HAS_TARGET = 4;
        /// These texts follow the entry's records and any key.
        const NAME = 8;
        const TARGET_NAME = 16;
    }
}

// Each of these is stored as its place in its list.
pub const KINDS: [Kind; 5] =
    [Kind::Update, Kind::FixedUpdate, Kind::Timer, Kind::Script, Kind::Owner];
pub const COUNTS: [Counts; 3] = [Counts::Seconds, Counts::Ticks, Counts::Steps];
pub const PHASES: [Phase; 4] = [Phase::Start, Phase::Delay, Phase::EndlessDelay, Phase::Period];
pub const SELECTORS: [Option<SelectorKind>; 5] = [
    Some(SelectorKind::Function),
    Some(SelectorKind::Member),
    Some(SelectorKind::Key),
    Some(SelectorKind::Script),
    None,
];

#[inline]
pub fn encode<T: PartialEq + Copy, const N: usize>(list: [T; N], value: T) -> u8 {
    list.iter().position(|&other| other == value).unwrap_or(N) as u8
}

#[inline]
pub fn decode<T: Copy, const N: usize>(list: [T; N], code: u8) -> Result<T> {
    list.get(usize::from(code)).copied().ok_or(Error::Damaged(&"it has an unknown constant"))
}

/// Whether the bytes of such a selector are stored. Pointers mean nothing in another process.
#[inline]
pub fn is_stored(kind: SelectorKind) -> bool {
    matches!(kind, SelectorKind::Key | SelectorKind::Script)
}

/// Writes the envelope over the first bytes, if there are enough for one.
pub fn seal(bytes: &mut [u8]) {
    let length = bytes.len() as u64;
    if let Some((envelope, contents)) = bytes.split_at_mut_checked(Envelope::SIZE) {
        let checksum = crc32fast::hash(contents);
        Envelope { magic: MAGIC, version: VERSION, checksum, length }.write(envelope);
    }
}

/// Checks the envelope, and gives what follows it.
pub fn open(bytes: &[u8]) -> Result<Reader<'_>> {
    let mut reader = Reader(bytes);
    let Envelope { magic, version, checksum, length } = reader.record()?;
    if magic != MAGIC || version == 0 {
        Err(Error::Damaged(&"it does not come from ccsched_save"))
    } else if version > VERSION {
        Err(Error::TooNew)
    } else if length > bytes.len() as u64 {
        Err(CUT_OFF)
    } else if length < bytes.len() as u64 {
        Err(Error::Damaged(&"it is longer than it says"))
    } else if checksum != crc32fast::hash(reader.0) {
        Err(Error::Damaged(&"its checksum is wrong"))
    } else {
        Ok(reader)
    }
}
