//! Why a call is refused.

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
    NestedTick,
    FromAllocator,
    Destroyed,
    BufferTooSmall,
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
            Self::Invalid(why) | Self::Unsupported(why) => why,
            Self::Limit(which) => return write!(out, "past the limit: {which}"),
            Self::BadSize => "the struct's size is not set, or is newer than the library",
            Self::OutOfMemory => "out of memory",
            Self::NotFound => "not found",
            Self::AlreadyExists => "the script id is in use",
            Self::Busy => {
                "another thread stayed in the scheduler for longer than wait_ms; \
                 is one of its callbacks waiting for this thread?"
            }
            Self::NestedTick => "only a post may tick from inside the scheduler",
            Self::FromAllocator => "the allocator may not call the scheduler",
            Self::Destroyed => "the scheduler has been destroyed",
            Self::BufferTooSmall => "the buffer is too small",
        })
    }
}
