//! The queue of posts. Its lock is never held while a post or a destructor runs.
//!
//! Posts are numbered in order and keep their places until they are done, so a batch is a range
//! of numbers, cancelling is a look-up, and taking a batch needs no memory.

use super::sync::{AtomicBool, Mutex};
use crate::error::{Error, Result};
use crate::host::{ContextFn, Pointer};
use crate::limits::CCSCHED_MAX_POSTS;
use crate::state::Handle;
use crate::store::{Array, Heap};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// A queue with no more places than this keeps them.
const SMALL: usize = 1024;

#[derive(Clone, Copy)]
pub struct Post {
    /// `None` once it has been dropped, when only its destructor is owed.
    pub function: Option<ContextFn>,
    pub context: Pointer,
    pub destroy: Option<ContextFn>,
    pub owner: Handle,
}

struct Queue {
    /// The first place is never empty.
    places: Array<Option<Post>>,
    /// The number of the first place.
    first: u64,
    /// Posts below this number belong to a batch.
    taken: u64,
    closed: bool,
}

pub struct PostQueue {
    /// Whether a tick should look at the queue. Changed only under the lock.
    wanted: AtomicBool,
    queue: Mutex<Queue>,
}

impl Queue {
    fn end(&self) -> u64 {
        self.first + self.places.len() as u64
    }

    fn place(&mut self, number: u64) -> Option<&mut Option<Post>> {
        self.places.get_mut(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }

    fn untaken(&self) -> Range<u64> {
        self.taken.max(self.first)..self.end()
    }

    fn take(&mut self, number: u64) -> Option<Post> {
        let post = self.place(number)?.take();
        while let Some(None) = self.places.first() {
            self.places.remove(0);
            self.first += 1;
        }
        post
    }
}

impl PostQueue {
    pub fn new(heap: Heap) -> Self {
        let queue = Queue { places: Array::new(heap), first: 1, taken: 1, closed: false };
        Self { wanted: AtomicBool::new(false), queue: Mutex::new(queue) }
    }

    /// `accepted` gets the post's number before any other thread can run or destroy it.
    pub fn push(&self, post: Post, accepted: impl FnOnce(u64)) -> Result<()> {
        let mut queue = self.queue.lock();
        if queue.closed {
            return Err(Error::Destroyed);
        }
        if queue.places.len() >= CCSCHED_MAX_POSTS as usize {
            return Err(Error::Limit(&"CCSCHED_MAX_POSTS"));
        }
        queue.places.reserve(1)?;
        queue.places.push(Some(post));
        self.wanted.store(true, Relaxed);
        accepted(queue.end() - 1);
        Ok(())
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.wanted.load(Relaxed)
    }

    pub fn any_waiting(&self) -> bool {
        let mut queue = self.queue.lock();
        queue.untaken().any(|number| matches!(queue.place(number), Some(Some(_))))
    }

    /// Takes all that has been posted as a batch to run.
    pub fn take_batch(&self) -> Range<u64> {
        let mut queue = self.queue.lock();
        let batch = queue.untaken();
        queue.taken = batch.end;
        // A large queue is looked at on every tick, and shrinks once its batches have.
        let (len, capacity) = (queue.places.len(), queue.places.capacity());
        if capacity > SMALL && len == 0 {
            queue.places = Array::new(queue.places.heap());
        }
        self.wanted.store(queue.places.capacity() > SMALL, Relaxed);
        batch
    }

    /// Takes all that has been posted as a batch to destroy. If `close`, that includes what other
    /// batches have left, and no more is accepted.
    pub fn drop_batch(&self, close: bool) -> Range<u64> {
        let mut queue = self.queue.lock();
        queue.closed |= close;
        let batch = if close { queue.first..queue.end() } else { queue.untaken() };
        queue.taken = batch.end;
        let skipped = (batch.start - queue.first) as usize;
        queue.places[skipped..].iter_mut().flatten().for_each(|post| post.function = None);
        batch
    }

    /// Hands the rest of a batch, from `number` on, to the next tick.
    pub fn put_back(&self, number: u64) {
        let mut queue = self.queue.lock();
        queue.taken = queue.taken.min(number);
        self.wanted.store(true, Relaxed);
    }

    /// Removes a post, unless it is done or cancelled.
    pub fn take(&self, number: u64) -> Option<Post> {
        self.queue.lock().take(number)
    }

    /// Removes a post that is still to run.
    pub fn cancel(&self, number: u64) -> Option<Post> {
        let mut queue = self.queue.lock();
        queue.place(number)?.as_ref()?.function?;
        queue.take(number)
    }

    /// A copy of a post that is still to run.
    pub fn peek(&self, number: u64) -> Option<Post> {
        self.queue.lock().place(number)?.filter(|post| post.function.is_some())
    }

    pub fn numbers(&self) -> Range<u64> {
        let queue = self.queue.lock();
        queue.first..queue.end()
    }
}
