//! Saving all clocks and entries to bytes, and restoring them. `docs/saved-state.md` has the format.
//!
//! A restore builds a second `Native` from the bytes, and swaps it in only when all is well. The
//! old one is emptied and kept, so the next restore needs no memory.

mod binding;
mod format;
mod read;
mod restore;
mod stored;
mod write;

pub use binding::{Binding, BindingHook, Bound, Ids, Verdict};
#[cfg(feature = "testing")]
pub use format::seal;
