//! Operations on an entry that the host names by its handle.

use super::entries::PLAIN;
use super::{Core, EntrySpec, Handle, Kind, Running};
use crate::error::{Error, Result};
use crate::host::{Call, Pointer, Target};
use crate::store::Id;

impl Core {
    pub fn create_owner(&mut self, target: Option<Target>) -> Result<Handle> {
        let spec = EntrySpec::plain(target, Call::VACANT);
        let record = target.and_then(|target| self.entries.find_target(target));
        self.admit(PLAIN, target.is_some() && record.is_none())?;
        let (id, _) = self.add_entry(&spec, record, (Kind::Owner, PLAIN), 0, 0);
        Ok(self.entries.handle(id))
    }

    #[inline(never)]
    pub fn cancel(&mut self, handle: Handle) -> Result<()> {
        let id = self.entries.resolve(handle)?;
        if !self.remove_lone(id) {
            self.unschedule(id);
        }
        Ok(())
    }

    fn resolve_timer(&self, handle: Handle) -> Result<Id> {
        let id = self.entries.resolve(handle)?;
        if self.entries[id].is_timer() {
            Ok(id)
        } else {
            Err(Error::Unsupported(&"the handle is not a timer's"))
        }
    }

    pub fn restart(&mut self, handle: Handle) -> Result<()> {
        let id = self.resolve_timer(handle)?;
        if self.is_native() {
            self.restart_native(id);
        } else {
            self.restart_cocos(id);
        }
        Ok(())
    }

    pub fn set_interval(&mut self, handle: Handle, interval: f64) -> Result<()> {
        let id = self.resolve_timer(handle)?;
        if self.is_native() {
            return self.set_native_interval(id, interval);
        }
        self.edit_cocos(id, |timer| timer.interval = interval as f32);
        Ok(())
    }

    /// The running entry's handle and target, and the periods that it missed.
    pub fn current_call(&self) -> Result<(Handle, Pointer, u64)> {
        let (handle, target) = match self.running {
            Running::Nothing => return Err(Error::NotFound),
            Running::Entry(id) => {
                (self.entries.handle(id), self.entries.target_pointer(self.entries[id].target))
            }
            Running::Gone(handle, target) => (handle, target),
        };
        Ok((handle, target, self.native.missed))
    }
}
