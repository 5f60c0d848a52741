//! The stated limits. They are part of the C header.

/// Limit: entries in one scheduler.
pub const CCSCHED_MAX_ENTRIES: u32 = 16_000_000;
/// Limit: entries that callbacks, destructors and hooks may add during one tick or other call.
pub const CCSCHED_MAX_ADDED_PER_TICK: u32 = 2_000_000;
/// Limit: calls of one timer in one tick.
pub const CCSCHED_MAX_CALLS_PER_TICK: u32 = 1_000_000;
/// Limit: posts waiting to run.
pub const CCSCHED_MAX_POSTS: u32 = 4_000_000;
/// Limit: bytes in a selector or a name.
pub const CCSCHED_MAX_KEY_LENGTH: u32 = 65_536;
/// Limit: clocks in one scheduler, the default one included.
pub const CCSCHED_MAX_CLOCKS: u32 = 200_000;
/// Limit: clocks in one line of descent, the one without a parent included.
pub const CCSCHED_MAX_CLOCK_DEPTH: u32 = 32;
/// Limit: ticks inside one another, by way of posts.
pub const CCSCHED_MAX_TICK_DEPTH: u32 = 64;
/// Limit: bytes in a value that is posted with ccsched_post_value.
pub const CCSCHED_MAX_POST_SIZE: u32 = 64;
/// The size of the name fields in the info structs.
pub const CCSCHED_NAME_SIZE: usize = 128;
