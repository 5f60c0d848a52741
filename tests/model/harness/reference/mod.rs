//! The reference model: docs/behaviour.md and the header, written again in the plainest code.
//! It shares nothing with the library but the constants of the header.

mod cocos_targets;
mod cocos_timers;
mod cocos_updates;
mod dispatch;
mod engines;
mod entries;
mod hooks;
mod native_clocks;
mod native_steps;
mod native_targets;
mod native_tick;
mod native_time;
mod native_timers;
mod posts;
mod queries;
mod saving;

use super::event::{Answer, Args, Context, Event, Handle, Reply, Scheduler, Unwind};
use super::game::Game;
use super::program::{Op, Profile, Setup};
use ccsched::{CCSCHED_DESTROYED, CCSCHED_OUT_OF_MEMORY};
use cocos_targets::Cocos;
use entries::Entry;
use hooks::{Pending, Role};
use native_targets::Native;
use posts::Post;
use saving::Snapshot;

/// An index into `Model::entries`.
type Id = usize;

pub struct Model<'a> {
    game: &'a Game<'a>,
    setup: Setup,
    /// Every entry there has ever been, oldest first.
    entries: Vec<Entry>,
    cocos: Cocos,
    native: Native,
    posts: Vec<Post>,
    saves: Vec<Snapshot>,
    /// Hooks and destructors that are yet to run, in order of cause.
    pending: Vec<Pending>,
    /// The game's code that is running, innermost last.
    frames: Vec<Role>,
    /// Contexts that calls in progress have been given, and that no entry or post has taken.
    unwanted: Vec<Context>,
    /// The context of the running callback, if that has been removed.
    orphan: Option<Context>,
    /// Set while removing things in no stated order.
    batch: Option<Handle>,
    /// The source of handles and of other numbers that only have to differ.
    serial: Handle,
    last_script_id: u32,
    /// Ticks in progress.
    ticks: usize,
    max_dt: f64,
    call_hooks: bool,
    destroyed: bool,
}

impl<'a> Model<'a> {
    pub fn new(game: &'a Game<'a>) -> Self {
        Model {
            game,
            setup: game.program.setup,
            entries: Vec::new(),
            cocos: Cocos::new(),
            native: Native::new(),
            posts: Vec::new(),
            saves: Vec::new(),
            pending: Vec::new(),
            frames: Vec::new(),
            unwanted: Vec::new(),
            orphan: None,
            batch: None,
            serial: 0,
            last_script_id: 0,
            ticks: 0,
            max_dt: 0.0,
            call_hooks: false,
            destroyed: false,
        }
    }

    fn is_native(&self) -> bool {
        self.setup.profile == Profile::Native
    }

    fn is_cocos2(&self) -> bool {
        self.setup.profile == Profile::Cocos2
    }

    fn next_serial(&mut self) -> Handle {
        self.serial += 1;
        self.serial
    }

    fn tick(&mut self, dt: f64) -> Result<(), Unwind> {
        self.ticks += 1;
        let walk = if self.is_native() { self.native_tick(dt) } else { self.cocos_tick(dt as f32) };
        let result = walk.and_then(|()| self.run_posts());
        self.ticks -= 1;
        self.catch_up_on_releases();
        result
    }

    fn take_a_turn(&mut self, op: Op, args: Args) -> Result<Reply, Unwind> {
        let mut result = self.dispatch(op, args);
        if result.is_ok() {
            result = self.run_pending().and(result);
        }
        if result.is_err() {
            self.put_off_pending();
        }
        if self.is_ending() {
            // There may be no later call, so not even an exception puts this off.
            self.tear_down();
            let mut line = std::mem::take(&mut self.pending);
            while !line.is_empty() {
                result = self.run_one_of(&mut line).and(result);
            }
        }
        result
    }

    /// Whether the scheduler is destroyed, and the outermost call is about to return.
    fn is_ending(&self) -> bool {
        self.destroyed && self.frames.is_empty()
    }

    /// When the library needs memory is its own affair. The model holds it to changing nothing.
    fn lacks_memory(&self, op: Op) -> bool {
        op.may_need_memory() && self.game.hint() == Some(&Event::NoMemory)
    }

    fn take_context(&mut self, args: Args) -> Option<Context> {
        self.unwanted.retain(|&context| Some(context) != args.context);
        args.context
    }

    fn tear_down(&mut self) {
        self.cocos_tear_down();
        for id in self.live(|_| true) {
            self.native_remove(id);
        }
        self.pending.append(&mut self.native.late_releases);
        for post in std::mem::take(&mut self.posts) {
            self.destroy_context(Some(post.context));
        }
    }
}

impl Scheduler for Model<'_> {
    fn perform(&mut self, op: Op, args: Args) -> Result<Reply, Unwind> {
        self.unwanted.extend(args.context);
        // These take no turn in the scheduler, so they leave its pending work alone.
        let mut result = match op {
            Op::Starve(..) => Ok(Ok(Answer::Done)),
            _ if self.destroyed => Ok(Err(CCSCHED_DESTROYED)),
            Op::Post(..) | Op::PostValue(_) if self.lacks_memory(op) => {
                self.outside(Event::NoMemory).map(|()| Err(CCSCHED_OUT_OF_MEMORY))
            }
            Op::Post(..) => Ok(Ok(Answer::Handle(self.post(args)))),
            Op::PostValue(_) => {
                self.post(args);
                Ok(Ok(Answer::Done))
            }
            Op::DropPosts => self.drop_posts().map(|()| Ok(Answer::Done)),
            _ => self.take_a_turn(op, args),
        };
        if let Some(context) = args.context
            && let Some(index) = self.unwanted.iter().position(|&unwanted| unwanted == context)
        {
            self.unwanted.remove(index);
            result = self.outside(Event::Destructor(context)).and(result);
        }
        result
    }
}
