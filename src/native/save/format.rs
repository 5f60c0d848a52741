//! The records of the stored format. Saved games depend on them: a change needs a new version, and
//! the reader must go on reading the old ones.

use super::bytes::{CUT_OFF, Field, Reader, Record, record};
use crate::error::{Error, Result};
use crate::handle::Kind;
use crate::native::timer::{Counts, Phase};
use crate::registry::Flags;
use crate::spec::SelectorKind;
use twox_hash::XxHash3_64;

const MAGIC: u64 = u64::from_le_bytes(*b"ccsched\0");
const VERSION: u32 = 1;

record! {
    /// Every version begins like this.
    Envelope {
        magic: u64,
        version: u32,
        /// The XXH3 hash of all that follows the envelope.
        checksum: u64,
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
    /// What every entry begins with. The host's three ids follow it.
    EntryRecord {
        serial: u64,
        index: u32,
        /// Its clock's place.
        clock: u32,
        kind: u8,
        flags: u8,
    }
}

record! {
    IdRecord {
        target: u64,
        callback: u64,
        context: u64,
    }
}

record! {
    /// The rest of an update, a fixed update or an owner.
    UpdateRecord {
        priority: i32,
    }
}

record! {
    /// The rest of a timer or a script entry, but for any key.
    TimerRecord {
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
}

record! {
    /// A text follows it.
    NameRecord {
        /// The entry's index.
        index: u32,
        is_timer: u8,
        /// Whether this is the name of the entry's target.
        is_target: u8,
    }
}

pub const UPDATE_SIZE: usize = EntryRecord::SIZE + IdRecord::SIZE + UpdateRecord::SIZE;
pub const TIMER_SIZE: usize = EntryRecord::SIZE + IdRecord::SIZE + TimerRecord::SIZE;

/// In an entry's flags, beside its two pause flags.
pub const HAS_TARGET: u8 = 4;
pub const PAUSES: Flags = Flags::PAUSED.union(Flags::TARGET_PAUSED);

// A constant is stored as its place in one of these lists.
pub const KINDS: [Kind; 5] =
    [Kind::Update, Kind::FixedUpdate, Kind::Timer, Kind::Script, Kind::Owner];
pub const COUNTS: [Counts; 3] = [Counts::Seconds, Counts::Ticks, Counts::Steps];
pub const PHASES: [Phase; 4] = [Phase::Start, Phase::Delay, Phase::EndlessDelay, Phase::Period];
pub const SELECTORS: [SelectorKind; 4] =
    [SelectorKind::Function, SelectorKind::Member, SelectorKind::Key, SelectorKind::Script];
pub const NO_SELECTOR: u8 = 4;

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
    if let Some((mut envelope, contents)) = bytes.split_at_mut_checked(Envelope::SIZE) {
        let checksum = XxHash3_64::oneshot(contents);
        Envelope { magic: MAGIC, version: VERSION, checksum, length }.write(&mut envelope);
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
    } else if checksum != XxHash3_64::oneshot(reader.0) {
        Err(Error::Damaged(&"its checksum is wrong"))
    } else {
        Ok(reader)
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
