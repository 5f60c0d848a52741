//! Posting, and running, cancelling and dropping posts.
//!
//! Unsafe code: a destructor is called once, by whoever has taken its post out of the queue.

use super::post_queue::Post;
use super::scheduler::Scheduler;
use super::turn::{Gone, Inside, Turn};
use super::unwind::{finally, on_unwind};
use crate::diagnostics::{Description, observe};
use crate::error::{Error, Result};
use crate::state::Handle;

use std::ops::Range;

impl Post {
    #[allow(unsafe_code)]
    fn destroy(self) {
        if let Some(destroy) = self.destroy {
            // SAFETY: the host gave the two together, and the post has left the queue for good.
            unsafe { destroy(self.context) };
        }
    }
}

impl Scheduler {
    /// `accepted` runs under the lock, so it may write the handle into the context itself.
    pub fn post(&self, post: Post, accepted: impl FnOnce(Handle)) -> Result<()> {
        if self.is_destroyed() {
            return Err(Error::Destroyed);
        }
        self.posts.push(post, |number| accepted(Handle::of_post(number)))?;
        self.hooks.wake();
        Ok(())
    }

    pub fn drop_posts(&self) -> Result<()> {
        if self.is_destroyed() {
            return Err(Error::Destroyed);
        }
        self.destroy_batch(self.posts.drop_batch(false));
        Ok(())
    }

    fn destroy_batch(&self, mut batch: Range<u64>) {
        on_unwind(
            &mut batch,
            |batch| batch.filter_map(|number| self.posts.take(number)).for_each(Post::destroy),
            |rest| self.posts.put_back(rest.start),
        );
    }
}

impl Turn {
    #[inline]
    pub fn run_posts(&mut self) -> std::result::Result<(), Gone> {
        if self.shared().posts.is_wanted() { self.run_batch() } else { Ok(()) }
    }

    #[inline(never)]
    fn run_batch(&mut self) -> std::result::Result<(), Gone> {
        on_unwind(
            &mut (self.shared().posts.take_batch(), self),
            |(batch, turn)| {
                for number in batch {
                    if let Some(post) = turn.shared().posts.take(number) {
                        turn.run_post(number, post);
                        turn.settle();
                        turn.alive()?;
                    }
                }
                Ok(())
            },
            |(rest, turn)| turn.shared().posts.put_back(rest.start),
        )
    }

    fn run_post(&mut self, number: u64, post: Post) {
        let run = |turn: &mut Self| {
            let Some(function) = post.function.filter(|_| turn.has_owner(&post)) else { return };
            let observed = turn.core().diagnostics.is_observing();
            let about = observed.then(|| turn.core().describe_post(Handle::of_post(number), &post));
            observe(turn, about.as_ref(), |turn| {
                turn.call_with(Inside::Post, function, post.context)
            });
        };
        finally(self, run, |turn| turn.host(|| post.destroy()));
    }

    fn has_owner(&mut self, post: &Post) -> bool {
        post.owner == Handle::default() || self.core().entries.resolve(post.owner).is_ok()
    }

    pub(super) fn close_posts(&mut self) {
        let own = self.scheduler().clone();
        self.host(|| own.destroy_batch(own.posts.drop_batch(true)));
    }

    pub fn cancel_post(&mut self, number: u64) -> Result<()> {
        let post = self.shared().posts.cancel(number).ok_or(Error::NotFound)?;
        self.host(|| post.destroy());
        Ok(())
    }

    /// The handles of the posts now in the queue; some may be stale.
    pub fn post_handles(&self) -> impl Iterator<Item = Handle> + use<> {
        self.shared().posts.numbers().map(Handle::of_post)
    }

    pub fn describe(&mut self, handle: Handle) -> Result<Description> {
        let Some(number) = handle.post_number() else {
            let id = self.core().entries.resolve(handle)?;
            return Ok(self.core().describe(id));
        };
        let post = self.shared().posts.peek(number).filter(|post| self.has_owner(post));
        Ok(self.core().describe_post(handle, &post.ok_or(Error::NotFound)?))
    }
}
