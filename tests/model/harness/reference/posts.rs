//! Posted functions, which are the same in all profiles.

use super::Model;
use super::hooks::Role;
use crate::harness::event::{Args, Context, Event, Handle, Object, Unwind};
use crate::harness::program::Target;

pub struct Post {
    pub context: Context,
    pub handle: Handle,
    owner: Handle,
    /// The run or the dropping that has taken it.
    pub batch: Option<Handle>,
    /// Only its destructor is still owed.
    dropped: bool,
}

impl Model<'_> {
    pub(super) fn post(&mut self, args: Args) -> Handle {
        let (context, handle) = (self.take_context(args).expect("a context"), self.next_serial());
        self.posts.push(Post { context, handle, owner: args.handle, batch: None, dropped: false });
        handle
    }

    pub(super) fn find_post(&self, handle: Handle) -> Option<usize> {
        self.posts.iter().position(|post| post.handle == handle && !post.dropped)
    }

    /// The target of the post's owner, if the post is still to run.
    pub(super) fn target_of_post(&self, post: &Post) -> Option<Target> {
        match post.owner {
            _ if post.dropped => None,
            0 => Some(0),
            owner => self.by_handle(owner).map(|id| self.entries[id].target),
        }
    }

    pub(super) fn cancel_post(&mut self, handle: Handle) -> Result<(), Unwind> {
        let post = self.posts.remove(self.find_post(handle).expect("a waiting post"));
        self.enter(Role::Hook, Event::Destructor(post.context))
    }

    pub(super) fn drop_posts(&mut self) -> Result<(), Unwind> {
        for post in self.posts.iter_mut().filter(|post| post.batch.is_none()) {
            post.dropped = true;
        }
        self.for_each_waiting_post(|model, post| {
            model.outside(Event::Destructor(post.context)).map(|()| true)
        })
    }

    pub(super) fn run_posts(&mut self) -> Result<(), Unwind> {
        if self.destroyed {
            return Ok(());
        }
        self.for_each_waiting_post(|model, post| {
            let (context, mut result) = (post.context, Ok(()));
            if model.target_of_post(&post).is_some() {
                result = model.call(Role::Post, Object::Context(context), Event::Post(context));
            }
            model.enter(Role::Hook, Event::Destructor(context)).and(result)?;
            model.run_pending()?;
            Ok(!model.destroyed)
        })
    }

    /// Takes the waiting posts and works through them while `work` says to go on. What an exception
    /// leaves waits again.
    fn for_each_waiting_post(
        &mut self,
        work: impl Fn(&mut Self, Post) -> Result<bool, Unwind>,
    ) -> Result<(), Unwind> {
        let batch = Some(self.next_serial());
        self.hand_over(None, batch);
        while let Some(index) = self.posts.iter().position(|post| post.batch == batch) {
            let post = self.posts.remove(index);
            if !work(self, post).inspect_err(|_| self.hand_over(batch, None))? {
                break;
            }
        }
        Ok(())
    }

    fn hand_over(&mut self, from: Option<Handle>, to: Option<Handle>) {
        for post in self.posts.iter_mut().filter(|post| post.batch == from) {
            post.batch = to;
        }
    }
}
