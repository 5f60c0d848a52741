//! Looking inside a scheduler. With everything switched off, a tick pays a few flag tests.

mod describe;
mod names;
mod observe;
mod tables;
mod text;
mod timings;
mod traps;

pub use describe::{Description, visit_entries};
pub use names::Names;
pub use observe::{call_entry, observe};
pub use tables::{print_entries, print_timings, report_leftovers};
pub use text::{Line, Name};
pub use timings::visit_timings;
pub use traps::{BURST, Trap, warn_of_stalled_timers};

use crate::error::{Error, Result};
use crate::host::CallHooks;
use crate::state::Core;
use crate::store::Heap;

#[derive(Clone, Copy, Default)]
pub struct Switches {
    pub traps: bool,
    pub timings: bool,
    pub leftovers: bool,
}

pub struct Diagnostics {
    pub switches: Switches,
    /// Whether calls must go one by one, past the hooks and the stopwatch.
    observing: bool,
    /// Whether there is a log hook.
    logs: bool,
    hooks: CallHooks,
    names: names::NamedEntries,
    timings: timings::Timings,
    /// No step of the core warns twice before the driver has done its chores.
    warning: Option<Line>,
}

impl Diagnostics {
    pub fn new(heap: Heap, logs: bool) -> Self {
        Self {
            switches: Switches::default(),
            observing: false,
            logs,
            hooks: CallHooks::default(),
            names: names::NamedEntries::new(heap),
            timings: timings::Timings::new(heap),
            warning: None,
        }
    }

    #[inline]
    pub fn is_observing(&self) -> bool {
        self.observing
    }

    pub fn has_warning(&self) -> bool {
        self.warning.is_some()
    }

    pub fn take_warning(&mut self) -> Line {
        self.warning.take().unwrap_or_default()
    }

    pub fn trim(&mut self, budget: &mut usize) {
        self.names.trim(budget);
    }

    fn note_change(&mut self) {
        self.observing =
            self.switches.timings || self.hooks.begin.is_some() || self.hooks.end.is_some();
    }
}

impl Core {
    pub fn set_diagnostics(&mut self, switches: Switches) -> Result<()> {
        if switches.traps {
            self.cocos_only()?;
        }
        let diagnostics = &mut self.diagnostics;
        if (switches.traps || switches.leftovers) && !diagnostics.logs {
            return Err(Error::Invalid(&"those diagnostics need a log hook"));
        }
        if switches.timings && !diagnostics.switches.timings {
            diagnostics.timings.clear();
        }
        diagnostics.switches = switches;
        diagnostics.note_change();
        Ok(())
    }

    fn cocos_only(&self) -> Result<()> {
        if self.is_native() {
            Err(Error::Unsupported(&"the native profile has no traps"))
        } else {
            Ok(())
        }
    }

    pub fn set_call_hooks(&mut self, hooks: CallHooks) {
        self.diagnostics.hooks = hooks;
        self.diagnostics.note_change();
    }
}
