//! The frame scheduler of cocos2d-x behind a C ABI.
//!
//! The interface is the C one, described in `include/ccsched.h`; this crate re-exports it and has
//! no other. `docs/architecture.md` is the map of the code.

mod cocos;
mod diagnostics;
mod driver;
mod error;
mod ffi;
mod host;
mod limits;
mod native;
mod state;
mod store;
mod tick;
mod update_run;

#[doc(hidden)]
pub mod testing;

pub use {ffi::*, limits::*};
