//! A program: the calls that a game makes, at the top level and from inside its callbacks.

/// A target by number; 0 is "no target".
pub type Target = u32;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub setup: Setup,
    pub steps: Vec<Op>,
    pub rules: Vec<Rule>,
    /// The length of the record at which the game gives up and destroys the scheduler.
    pub patience: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Setup {
    pub profile: Profile,
    pub quirks: u32,
    /// An index into the vector paths of this processor.
    pub vector: usize,
    /// Whether the game gives retain and release hooks.
    pub holds: bool,
    /// Only the library is told, since the model leaves the values of ids open.
    pub repeats_ids: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Profile {
    #[default]
    Native,
    Cocos2,
    Cocos3_0,
    Cocos3_2,
    Cocos3_8,
    Cocos3_15,
    Cocos3,
    Axmol,
}

impl Profile {
    pub const ALL: [Profile; 8] = [
        Profile::Native,
        Profile::Cocos2,
        Profile::Cocos3_0,
        Profile::Cocos3_2,
        Profile::Cocos3_8,
        Profile::Cocos3_15,
        Profile::Cocos3,
        Profile::Axmol,
    ];

    /// The name that the traces use.
    pub fn name(self) -> &'static str {
        match self {
            Profile::Native => "native",
            Profile::Cocos2 => "cocos2",
            Profile::Cocos3_0 => "cocos3.0",
            Profile::Cocos3_2 => "cocos3.2",
            Profile::Cocos3_8 => "cocos3.8",
            Profile::Cocos3_15 => "cocos3.15",
            Profile::Cocos3 => "cocos3",
            Profile::Axmol => "axmol",
        }
    }

    /// Whether the profile accepts retain and release hooks.
    pub fn can_hold(self) -> bool {
        matches!(self, Profile::Native | Profile::Cocos2)
    }
}

/// What the game does when the scheduler calls it.
#[derive(Clone, Debug)]
pub struct Rule {
    pub on: Trigger,
    /// Which occurrence of the trigger, from 1; `None` is each.
    pub nth: Option<u32>,
    /// Whether an exception out of one of `ops` stops here.
    pub catches: bool,
    pub ops: Vec<Op>,
}

impl Rule {
    pub fn once(on: Trigger, nth: u32, ops: &[Op]) -> Self {
        Self { on, nth: Some(nth), catches: false, ops: ops.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    Call(Name),
    AnyCall,
    AnyPost,
    Destructor(Name),
    AnyDestructor,
    Retain,
    Release,
    Refusal,
}

/// The game's own name for something that it schedules. Successors share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Name {
    Update(Target),
    Fixed(Target),
    Timer(Target, Selector),
    Script(u32),
    Post(u32),
    Owner(Target),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Selector {
    #[default]
    Anonymous,
    Function(u8),
    Member(u8),
    Key(u8),
}

/// How the game comes by a handle. Where there is none, it uses the null handle.
#[derive(Clone, Copy, Debug)]
pub enum Pick {
    /// The last one given for this name.
    Latest(Name),
    /// One of all those ever given, counted back from the newest and round again.
    Earlier(usize),
    /// The last one given for the name that is being called.
    Own,
}

/// How much the game passes when it schedules.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    /// A context with a destructor.
    #[default]
    Owned,
    /// No context.
    Bare,
    /// The function without a descriptor. Its options must all be the defaults.
    Short,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Update {
    pub target: Target,
    pub priority: i32,
    pub flags: u32,
    /// Clocks are numbered in the order of their making, round again; 0 is the default one.
    pub clock: usize,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timer {
    pub target: Target,
    pub selector: Selector,
    pub interval: f64,
    pub repeat: u32,
    pub delay: f64,
    pub flags: u32,
    pub missed: u32,
    pub max_burst: u32,
    pub clock: usize,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Script {
    pub handler: u32,
    pub interval: f64,
    pub id: u32,
    pub flags: u32,
    pub clock: usize,
}

/// What is wrong with an attempt to save or to restore.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    None,
    /// The game's hook does not know this target.
    Unknown(Target),
    /// The game's hook drops the entries of this target.
    Dropped(Target),
    /// The buffer ends at this byte, counted round again.
    Short(usize),
    /// This bit, counted round again, has changed since the save.
    Flipped(usize),
}

/// One call of the C interface, but for the last three, which the game does by itself.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Tick(f64),
    Update(Update),
    Unupdate(Target),
    Unfix(Target),
    FindUpdate(Target),
    Timer(Timer),
    Untimer(Target, Selector),
    Find(Target, Selector),
    Script(Script),
    /// Unschedules the id last given for this handler.
    Unscript(u32),
    PauseTarget(Target, bool),
    IsPaused(Target),
    Clear(Target),
    ClearFrom(i32),
    /// A priority, and the room for the list if one is wanted.
    PauseFrom(i32, Option<usize>),
    Cancel(Pick),
    Pause(Pick, bool),
    Restart(Pick),
    SetInterval(Pick, f64),
    SetRemaining(Pick, f64),
    GetEntry(Pick),
    GetCall,
    /// A number for the post, and its owner.
    Post(u32, Option<Pick>),
    /// A post whose context the library keeps by value. It has no handle.
    PostValue(u32),
    Owner(Target),
    DropPosts,
    Scale(usize, f64),
    MaxDt(f64),
    Cures(u32),
    NextDeadline,
    GetClock(usize),
    CreateClock,
    CreateChildClock(usize),
    DestroyClock(usize),
    PauseClock(usize, bool),
    FixedStep(usize, f64, u32),
    StepTolerance(usize, f64),
    ClockMaxDt(usize, f64),
    Reserve(usize, usize),
    Diagnose(u32),
    CallHooks(bool),
    Visit,
    Save(Flaw),
    /// Goes back to an earlier save, counted back from the newest and round again.
    Restore(usize, Flaw),
    /// Saves and restores at once, with `true` into a new scheduler if no post would be lost. The
    /// game sees nothing of that, and the model does nothing: it is the unbroken run. Only for the
    /// top level of a native program.
    Reload(bool),
    Destroy,
    /// Has the allocator grant so many requests, and then refuse so many.
    Starve(u32, u32),
    Throw,
    CountHolds(Target),
}

/// How many different functions timers use. Each other kind of entry has one more.
pub const TIMER_FUNCTIONS: u8 = 8;
pub const UPDATE_FUNCTION: u8 = TIMER_FUNCTIONS;
pub const FIXED_FUNCTION: u8 = TIMER_FUNCTIONS + 1;
pub const SCRIPT_FUNCTION: u8 = TIMER_FUNCTIONS + 2;

impl Name {
    /// The number of the callback function that goes with this name.
    pub fn function(self) -> u8 {
        match self {
            Name::Update(_) => UPDATE_FUNCTION,
            Name::Fixed(_) => FIXED_FUNCTION,
            Name::Timer(_, Selector::Function(n) | Selector::Member(n) | Selector::Key(n)) => {
                n % TIMER_FUNCTIONS
            }
            Name::Timer(_, Selector::Anonymous) => 0,
            Name::Script(_) | Name::Post(_) | Name::Owner(_) => SCRIPT_FUNCTION,
        }
    }
}

impl Op {
    /// The name of what this call schedules.
    pub fn name(&self) -> Option<Name> {
        Some(match *self {
            Op::Update(u) if u.flags & ccsched::CCSCHED_FLAG_FIXED_STEP != 0 => {
                Name::Fixed(u.target)
            }
            Op::Update(u) => Name::Update(u.target),
            Op::Timer(t) => Name::Timer(t.target, t.selector),
            Op::Script(s) => Name::Script(s.handler),
            Op::Post(number, _) | Op::PostValue(number) => Name::Post(number),
            Op::Owner(target) => Name::Owner(target),
            _ => return None,
        })
    }

    /// Whether it adds something, and so may be refused for want of memory.
    pub fn may_need_memory(&self) -> bool {
        self.name().is_some()
            || matches!(
                self,
                Op::CreateClock
                    | Op::CreateChildClock(_)
                    | Op::Save(_)
                    | Op::Restore(..)
                    | Op::Reserve(..)
                    | Op::SetInterval(..)
                    | Op::Diagnose(_)
            )
    }

    pub fn has_context(&self) -> bool {
        match *self {
            Op::Update(Update { form, .. }) | Op::Timer(Timer { form, .. }) => form == Form::Owned,
            Op::Script(_) | Op::Post(..) | Op::PostValue(_) => true,
            _ => false,
        }
    }

    pub fn pick(&self) -> Option<Pick> {
        match *self {
            Op::Cancel(pick)
            | Op::Pause(pick, _)
            | Op::Restart(pick)
            | Op::SetInterval(pick, _)
            | Op::SetRemaining(pick, _)
            | Op::GetEntry(pick) => Some(pick),
            Op::Post(_, owner) => owner,
            _ => None,
        }
    }

    pub fn clock(&self) -> usize {
        match *self {
            Op::Update(Update { clock, .. })
            | Op::Timer(Timer { clock, .. })
            | Op::Script(Script { clock, .. })
            | Op::Scale(clock, _)
            | Op::GetClock(clock)
            | Op::CreateChildClock(clock)
            | Op::StepTolerance(clock, _)
            | Op::ClockMaxDt(clock, _)
            | Op::DestroyClock(clock)
            | Op::PauseClock(clock, _)
            | Op::FixedStep(clock, ..) => clock,
            _ => 0,
        }
    }
}
