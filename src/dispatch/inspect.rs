//! Showing the host what is scheduled and what has taken time.

use super::calls::CallHooks;
use super::guard::Guard;
use crate::diagnostics::{self, Row, Switches};
use crate::error::Result;
use crate::handle::Handle;
use crate::registry::Description;
use crate::text::Line;
use std::sync::atomic::Ordering::Relaxed;

impl Guard<'_> {
    pub fn set_diagnostics(&mut self, switches: Switches) -> Result<()> {
        self.state_mut().set_switches(switches)?;
        self.note_diagnostics();
        Ok(())
    }

    pub fn set_call_hooks(&mut self, hooks: CallHooks) {
        self.state_mut().call_hooks = hooks;
        self.note_diagnostics();
    }

    fn note_diagnostics(&mut self) {
        let (shared, state) = self.split();
        let (CallHooks { begin, end }, switches) = (state.call_hooks, state.diagnostics.switches);
        state.is_observed = switches.timings || begin.is_some() || end.is_some();
        shared.wants_names.store(state.is_observed || switches != Switches::default(), Relaxed);
    }

    /// Has `visit`, which is host code, see each entry and post that is there throughout.
    pub fn visit_entries(&mut self, mut visit: impl FnMut(&Description)) {
        self.each_entry(&mut |guard, about| guard.host(|| visit(about)));
    }

    fn each_entry(&mut self, visit: &mut dyn FnMut(&mut Self, &Description)) {
        let (newer, was_alive) = (self.state().next_serial(), self.alive().is_ok());
        let posts = self.shared().posts.numbers().map(Handle::of_post);
        let mut visit = |guard: &mut Self, handle| {
            if let Some(about) =
                guard.describe(handle).ok().filter(|_| guard.alive().is_ok() == was_alive)
            {
                visit(guard, &about);
            }
        };
        let mut last = Handle::default();
        while let Some(handle) = self.state().handle_after(last) {
            if handle.serial < newer {
                visit(self, handle);
            }
            last = handle;
        }
        posts.for_each(|handle| visit(self, handle));
    }

    pub fn print_entries(&mut self, mut print: impl FnMut(&Line)) {
        self.host(|| print(&diagnostics::entries_head()));
        if self.alive().is_ok() {
            self.visit_entries(|about| print(&diagnostics::entry_line(about)));
        }
    }

    /// Has `visit`, which is host code, see each row, greatest total first.
    pub fn visit_timings(&mut self, mut visit: impl FnMut(&Row)) {
        self.state_mut().diagnostics.timings.sort();
        for number in 0.. {
            let row = self.state().diagnostics.timings.row(number);
            let Some(row) = row.filter(|_| self.alive().is_ok()) else { break };
            self.host(|| visit(&row));
        }
    }

    pub fn print_timings(&mut self, mut print: impl FnMut(&Line)) {
        self.host(|| print(&diagnostics::timings_head()));
        self.visit_timings(|row| print(&diagnostics::timing_line(row)));
        let unrecorded = self.state().diagnostics.timings.unrecorded;
        if unrecorded > 0 && self.alive().is_ok() {
            self.host(|| {
                print(&Line::of(format_args!("{unrecorded} more calls found no room for a row")))
            });
        }
    }

    /// At destruction, logs what was never unscheduled, if the host asked for that.
    pub(super) fn report_leftovers(&mut self) {
        if self.state().diagnostics.switches.leftovers {
            self.each_entry(&mut |guard, about| {
                guard.warn(&Line::of(format_args!("never unscheduled: {about}")));
            });
        }
    }
}
