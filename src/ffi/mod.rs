//! The C boundary, one file to a topic of the header. It checks and converts, and decides nothing.
//!
//! Every function here has the same contract, stated in the header's manual: pointers are null or
//! valid for their type, and callbacks are safe to call with the pointers given beside them.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod status;

mod types;

mod events;

mod scheduler;

mod updates;

mod timers;

mod scripts;

mod targets;

mod handles;

mod posts;

mod clocks;

mod save;

mod diagnostics;

/// cbindgen:ignore
pub(crate) mod boundary;

pub use self::{
    clocks::*, diagnostics::*, events::*, handles::*, posts::*, save::*, scheduler::*, scripts::*,
    status::*, targets::*, timers::*, types::*, updates::*,
};
