//! How the host names an entry or a post.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Update,
    FixedUpdate,
    Timer,
    Script,
    Owner,
    /// Only described as an entry: posts live in their own queue.
    Post,
}

/// The host may pass any bits, so none of the fields can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handle {
    /// An entry's serial, or a post's number. Neither is ever 0 or used twice.
    pub serial: u64,
    /// An entry's id.
    pub index: u32,
    /// Where to look: one of the three constants below.
    pub table: u32,
}

impl Handle {
    pub const UPDATES: u32 = 1;
    pub const TIMERS: u32 = 2;
    pub const POSTS: u32 = 3;

    /// What a refused call gives back. It is stale but not null, so that a post given it as an owner
    /// is dropped rather than left unguarded.
    pub const REFUSED: Self = Self { serial: 0, index: 0, table: Self::UPDATES };

    #[inline]
    pub fn is_null(self) -> bool {
        self.serial | u64::from(self.index | self.table) == 0
    }

    #[inline]
    pub fn of_update(serial: u64, index: u32) -> Self {
        Self { serial, index, table: Self::UPDATES }
    }

    #[inline]
    pub fn of_timer(serial: u64, index: u32) -> Self {
        Self { serial, index, table: Self::TIMERS }
    }

    pub fn of_post(number: u64) -> Self {
        Self { serial: number, index: 0, table: Self::POSTS }
    }

    #[inline]
    pub fn post_number(self) -> Option<u64> {
        (self == Self::of_post(self.serial)).then_some(self.serial)
    }
}
