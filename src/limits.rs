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
pub const CCSCHED_MAX_CLOCKS: u32 = 4_096;
/// Limit: ticks inside one another, by way of posts.
pub const CCSCHED_MAX_TICK_DEPTH: u32 = 64;
