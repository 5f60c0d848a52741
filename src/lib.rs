//! The frame scheduler of cocos2d-x behind a C ABI.
//!
//! The interface is the C one, described in `include/ccsched.h`; this crate re-exports it and has
//! no other. `docs/architecture.md` is the map of the code. Each group of modules below imports
//! only from the groups after it.

mod ffi;

mod dispatch;

mod diagnostics;
mod sync;

mod cocos;
mod native;

mod registry;

mod store;

mod error;
mod float;
mod handle;
mod hint;
mod host;
mod limits;
mod rules;
mod spec;
mod text;
mod traps;
mod unwind;

#[cfg(feature = "testing")]
pub use ffi::boundary::testing;
pub use {ffi::*, limits::*};
