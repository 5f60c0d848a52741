//! The kinds of call, as other threads see them.

/// What a call does if another thread has the turn, and whether it may bring a deadline nearer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// A question or a pause, which never waits.
    Ask,
    /// As `Ask`, and it wakes a sleeping host.
    Resume,
    /// As `Resume`, and it goes on even if the scheduler has been destroyed.
    Outwait,
    /// It waits, unless the host lets guests make changes.
    Configure,
    /// As `Configure`, and it wakes a sleeping host.
    Change,
    /// It needs the turn.
    Visit,
    /// As `Visit`, and it wakes a sleeping host. Where guests make changes it waits without limit.
    Tick,
    /// As `Tick`, and it takes the mutex, so that no thread is favoured from then on.
    Destroy,
}

impl Manner {
    pub(super) fn never_waits(self) -> bool {
        matches!(self, Self::Ask | Self::Resume | Self::Outwait)
    }

    pub(super) fn wakes(self) -> bool {
        matches!(self, Self::Resume | Self::Outwait | Self::Change | Self::Tick | Self::Destroy)
    }
}
