//! Why a call is refused.

use crate::hint::rarely;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// The texts sit behind a second reference so that a `Result` fits in two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Invalid(&'static &'static str),
    BadSize,
    OutOfMemory,
    Limit(&'static &'static str),
    Unsupported(&'static &'static str),
    NotFound,
    AlreadyExists,
    Busy,
    /// A removal has stopped waiting for host code on another thread.
    StillRunning,
    NestedTick,
    FromAllocator,
    Destroyed,
    BufferTooSmall,
    /// As `NotFound`, but worth a line in the log.
    DestroyedClock,
    /// The call is allowed only between ticks.
    InTick,
    Damaged(&'static &'static str),
    TooNew,
    UnknownId(&'static &'static str),
}

/// Refuses a saved state as damaged, unless it is sound.
#[inline]
pub fn require_intact(is_sound: bool, why: &'static &'static str) -> Result<()> {
    if is_sound { Ok(()) } else { Err(Error::Damaged(why)) }
}

impl Error {
    /// Some refusals are ordinary answers, and a log hook called from the allocator could recurse.
    pub fn is_logged(self) -> bool {
        !matches!(
            self,
            Self::NotFound | Self::Destroyed | Self::BufferTooSmall | Self::FromAllocator
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Invalid(why) | Self::Unsupported(why) | Self::UnknownId(why) => why,
            Self::Limit(which) => return write!(out, "past the limit: {which}"),
            Self::BadSize => "the struct's size is not set, or is newer than the library",
            Self::OutOfMemory => "out of memory",
            Self::NotFound => "not found",
            Self::AlreadyExists => "the script id is in use",
            Self::Busy => {
                "another thread stayed in the scheduler for longer than wait_ms; \
                 is one of its callbacks waiting for this thread?"
            }
            Self::StillRunning => {
                "it is unscheduled, but after wait_ms its callback is still running on another \
                 thread, so do not free it yet; is that callback waiting for this thread?"
            }
            Self::NestedTick => "only a post may tick from inside the scheduler",
            Self::FromAllocator => "the allocator and the binding hooks may not call the scheduler",
            Self::Destroyed => "the scheduler has been destroyed",
            Self::Damaged(why) => return write!(out, "the saved state is damaged: {why}"),
            Self::DestroyedClock => "the clock has been destroyed, or was never made",
            Self::InTick => "that is allowed only between ticks",
            Self::TooNew => "the saved state comes from a newer version of the library",
            Self::BufferTooSmall => "the buffer is too small",
        })
    }
}

/// Refuses unless `condition` holds. The compiler is told that it nearly always does.
#[inline(always)]
pub fn ensure(condition: bool, otherwise: Error) -> Result<()> {
    required(condition.then_some(()), otherwise)
}

/// As `ensure`, for a value that must be there.
#[inline(always)]
pub fn required<T>(value: Option<T>, otherwise: Error) -> Result<T> {
    match value {
        Some(value) => Ok(value),
        None => {
            rarely();
            Err(otherwise)
        }
    }
}
