//! How the host names an entry, a post or a clock.
//!
//! A name has a *serial*, which its scheduler never gives out twice, and the `Tag` of that scheduler.
//! Both are saved with an entry, so a name stays good in whichever scheduler restores it, and cannot
//! be taken for one that was made there.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Update,
    FixedUpdate,
    Timer,
    Script,
    Owner,
    /// Only described as an entry: posts live in their own queue.
    Post,
}

/// The bits of `Handle::table` that say where to look. The tag has the others.
const TABLE_BITS: u32 = 2;

/// A clock's id has its place in so many low bits.
pub const CLOCK_PLACE_BITS: u32 = 24;

/// A number that tells the names of one scheduler from those of all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(u32);

impl Tag {
    /// The tag in version 1 saves, and of every scheduler whose ids are repeatable.
    pub const NONE: Self = Self(0);
    const LAST: u32 = u32::MAX >> TABLE_BITS;

    /// Tags count up from a random start. So one process repeats none in a billion schedulers, and
    /// the chance that two schedulers of different processes share one is one in a billion.
    pub fn fresh() -> Self {
        static RANDOM: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        static COUNT: AtomicU32 = AtomicU32::new(0);
        // A forked process inherits both of those, but not the process id.
        let start = RANDOM.hash_one(std::process::id()) >> 1;
        let count = u64::from(COUNT.fetch_add(1, Ordering::Relaxed));
        Self(((start + count) % u64::from(Self::LAST)) as u32 + 1)
    }

    /// Whether a restore takes the scheduler's serials back to those of the save.
    pub fn is_repeatable(self) -> bool {
        self == Self::NONE
    }

    pub fn from_number(number: u32) -> Option<Self> {
        (number <= Self::LAST).then_some(Self(number))
    }

    pub fn number(self) -> u32 {
        self.0
    }

    /// The host's id for a new clock. There is no room for both the serial and the tag, so the tag
    /// chooses where the serials start. The factor puts the starts of nearby tags far apart.
    pub fn clock_id(self, serial: u64, place: u32) -> u64 {
        let start = u64::from(self.0).wrapping_mul(0x9E_3779_B97F);
        start.wrapping_add(serial) << CLOCK_PLACE_BITS | u64::from(place)
    }
}

/// The host may pass any bits, so none of the fields can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handle {
    /// An entry's serial, or a post's number. Neither is ever 0.
    pub serial: u64,
    /// An entry's id.
    pub index: u32,
    /// Where to look, which is one of the three constants below, and above that the tag.
    pub table: u32,
}

impl Handle {
    pub const UPDATES: u32 = 1;
    pub const TIMERS: u32 = 2;
    pub const POSTS: u32 = 3;

    /// What a refused call gives back. It is stale but not null, so that a post given it as an owner
    /// is dropped rather than left unguarded.
    pub const REFUSED: Self = Self { serial: 0, index: 0, table: Self::UPDATES };

    pub fn new(table: u32, tag: Tag, serial: u64, index: u32) -> Self {
        Self { serial, index, table: tag.0 << TABLE_BITS | table }
    }

    pub fn is_null(self) -> bool {
        self == Self::default()
    }

    pub fn table(self) -> u32 {
        self.table % (1 << TABLE_BITS)
    }

    pub fn tag(self) -> Tag {
        Tag(self.table >> TABLE_BITS)
    }

    pub fn of_post(tag: Tag, number: u64) -> Self {
        Self::new(Self::POSTS, tag, number, 0)
    }

    /// The number of the post that it names in the scheduler with this tag.
    pub fn post_number(self, tag: Tag) -> Option<u64> {
        (self == Self::of_post(tag, self.serial)).then_some(self.serial)
    }
}
