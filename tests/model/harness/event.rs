//! All that a game can observe of a scheduler, and the interface that both schedulers offer it.

use super::program::{Op, Target};
use ccsched::ccsched_status;

/// A context, numbered in the order in which the game made them.
pub type Context = usize;

/// A handle in a scheduler's own encoding; 0 is the null handle. In the record, the game puts the
/// order of first sight in its place.
pub type Handle = u128;

/// An exception on its way out.
#[derive(Debug)]
pub struct Unwind;

pub trait Scheduler {
    fn perform(&mut self, op: Op, args: Args) -> Result<Reply, Unwind>;
}

/// The arguments of an `Op` that are known only when it runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Args {
    pub context: Option<Context>,
    pub function: u8,
    pub handle: Handle,
    pub clock: u64,
    pub script_id: u32,
    /// A number from `Answer::Saved`.
    pub save: Option<usize>,
}

/// What a callback gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    Target(Target),
    Context(Context),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Call {
        function: u8,
        object: Object,
        dt: Bits,
    },
    Post(Context),
    Destructor(Context),
    Retain(Target),
    Release(Target),
    /// The log hook, at the level of an error.
    Refusal,
    /// The same, when the reason is that the allocator has refused.
    NoMemory,
    Begin(Object),
    End(Object),
    Returned(Reply),
    Threw,
}

pub type Reply = Result<Answer, ccsched_status>;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Done,
    Flag(bool),
    Count(usize),
    Handle(Handle),
    Script(u32, Handle),
    Clock(u64),
    /// The scheduler's own number for the state that it has saved.
    Saved(usize),
    Seconds(Seconds),
    /// Sorted.
    Targets(Vec<Target>),
    /// The length of a list that did not fit.
    TooMany(usize),
    Entry(Box<EntryInfo>),
    Call {
        target: Target,
        handle: Handle,
        missed: u64,
        late: Seconds,
    },
    ClockInfo(Box<ClockInfo>),
    /// Kinds, targets and objects, sorted.
    Entries(Vec<(u32, Target, Object)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct EntryInfo {
    pub kind: u32,
    pub target: Target,
    pub object: Object,
    pub clock: u64,
    pub interval: Seconds,
    pub remaining: Seconds,
    pub priority: i32,
    pub calls_left: u32,
    pub script_id: u32,
    pub paused: bool,
    pub target_paused: bool,
    pub clock_paused: bool,
    pub counts_ticks: bool,
    pub fixed_step: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClockInfo {
    pub time_scale: Seconds,
    pub time: Seconds,
    pub ticks: u64,
    pub fixed_step: Seconds,
    pub fixed_fraction: Seconds,
    pub max_fixed_steps: u32,
    pub step_tolerance: Seconds,
    pub parent: Option<u64>,
    pub paused: bool,
}

/// A `dt`, which must match bit for bit.
#[derive(Clone, Copy, Debug)]
pub struct Bits(pub f32);

impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits() || (self.0.is_nan() && other.0.is_nan())
    }
}

/// A reported time. The rules fix neither its last bits nor, past a century, its size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seconds(pub f64);

impl PartialEq for Seconds {
    fn eq(&self, other: &Self) -> bool {
        const CENTURY: f64 = 3.2e9;
        let (a, b) = (self.0, other.0);
        a == b
            || (a.is_nan() && b.is_nan())
            || (a > CENTURY && b > CENTURY)
            || ((a - b).is_finite() && (a - b).abs() <= 1e-6 * a.abs().min(b.abs()))
    }
}
