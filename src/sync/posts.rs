//! The queue of posts. Its lock is never held while a post or a destructor runs.
//!
//! Posts are numbered in order, and lie in the cells of chunks that never move. So a batch is a range
//! of numbers, cancelling is a look-up, and neither needs memory. A chunk is used again once all its
//! posts are done.
//!
//! Unsafe code: a cell is written once, under the lock, before any batch includes it. A `Batch` reads
//! cells without the lock, and keeps their chunk from being used again meanwhile.

#![allow(unsafe_code)]

use super::brief::BriefLock;
use super::platform::{AtomicBool, AtomicU8};
use crate::error::{Error, Result, ensure};
use crate::handle::Handle;
use crate::host::{ContextFn, Pointer};
use crate::limits::{CCSCHED_MAX_POST_SIZE, CCSCHED_MAX_POSTS};
use crate::store::{self, Box, Heap, Vec};
use std::cell::UnsafeCell;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

/// Cells to a chunk.
const CELLS: u64 = if cfg!(loom) { 2 } else { 64 };
/// So many spare chunks are kept for good. The others go once they have been idle for `IDLE_TICKS`.
const KEPT: usize = 2;
const IDLE_TICKS: u32 = 128;

/// A cell's states. In `DROPPED` only its destructor is owed.
const DONE: u8 = 0;
const WAITING: u8 = 1;
const DROPPED: u8 = 2;

pub type NameFn = unsafe extern "C-unwind" fn(Pointer) -> *const c_char;

#[derive(Clone, Copy)]
pub struct Post {
    pub function: ContextFn,
    pub context: Pointer,
    pub destroy: Option<ContextFn>,
    pub name: Option<NameFn>,
    pub owner: Handle,
}

#[repr(C, align(16))]
struct Cell {
    /// Room for the context, if the host wants it kept here.
    value: UnsafeCell<MaybeUninit<[u8; CCSCHED_MAX_POST_SIZE as usize]>>,
    post: UnsafeCell<MaybeUninit<Post>>,
    state: AtomicU8,
}

type Cells = [Cell; CELLS as usize];

struct Chunk {
    /// `None` once it has been put to other use.
    cells: Option<Box<Cells>>,
    /// Its cells that are not done or are yet to be filled, and the batches that are in it.
    users: u64,
}

struct Queue {
    chunks: Vec<Chunk>,
    /// The number of the first cell of the first chunk, and of the next post.
    first: u64,
    end: u64,
    /// Posts below this number belong to a batch.
    taken: u64,
    /// Waiting posts below this number belong to a tick in progress, and no other thread drops them.
    ticking: u64,
    /// How many numbers below `end` are those of no waiting post.
    done: u64,
    /// The next cell to fill, and the number at which `make_room` must next be asked.
    next: NonNull<Cell>,
    limit: u64,
    /// Dropped posts whose destructors would have nested too deeply lie in this range.
    deferred: Option<Range<u64>>,
    is_closed: bool,
    /// It has room for every chunk in use, so that putting one here needs no memory.
    spares: Vec<Box<Cells>>,
    /// The fewest spares that there have been in so many ticks, and how many are being given back.
    idle: (usize, u32),
    surplus: usize,
}

pub struct Posts {
    /// Whether a tick should look at the queue. Only changed under the lock.
    is_wanted: AtomicBool,
    queue: BriefLock<Queue>,
}

impl Cell {
    fn new() -> Self {
        let (value, post) =
            (UnsafeCell::new(MaybeUninit::uninit()), UnsafeCell::new(MaybeUninit::uninit()));
        Self { value, post, state: AtomicU8::new(DONE) }
    }

    /// The post in a cell that was found in any state but `DONE`.
    #[inline]
    fn post_if(&self, state: u8) -> Option<&Post> {
        // SAFETY: the post was written before the state, and is not written while the chunk is in use.
        (state != DONE).then(|| unsafe { (*self.post.get()).assume_init_ref() })
    }

    /// Returns whether it was waiting.
    fn mark_dropped(&self) -> bool {
        self.state.compare_exchange(WAITING, DROPPED, Relaxed, Relaxed).is_ok()
    }
}

impl Queue {
    fn chunk(&self, number: u64) -> Option<usize> {
        (self.first..self.end).contains(&number).then(|| ((number - self.first) / CELLS) as usize)
    }

    fn cell(&self, number: u64) -> Option<&Cell> {
        Some(&self.chunks[self.chunk(number)?].cells.as_ref()?[(number % CELLS) as usize])
    }

    fn untaken(&self) -> Range<u64> {
        self.taken.max(self.first)..self.end
    }

    /// Checks what can refuse a post, and finds how many may come before that is needed again.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        let most = self.done + u64::from(CCSCHED_MAX_POSTS);
        ensure(!self.is_closed, Error::Destroyed)?;
        ensure(self.end < most, Error::Limit(&"CCSCHED_MAX_POSTS"))?;
        if self.end == self.first + self.chunks.len() as u64 * CELLS {
            self.add_chunk()?;
        }
        let cells = self.chunks.last().and_then(|chunk| chunk.cells.as_ref());
        let free = &cells.expect("the last chunk has room")[(self.end % CELLS) as usize..];
        (self.next, self.limit) =
            (NonNull::from(free).cast(), most.min(self.end + free.len() as u64));
        Ok(())
    }

    fn add_chunk(&mut self) -> Result<()> {
        self.forget_old_chunks();
        store::reserve(&mut self.chunks, 1)?;
        if self.spares.is_empty() {
            store::reserve(&mut self.spares, self.chunks.len() + 1)?;
            let cells = std::array::from_fn(|_| Cell::new());
            self.spares.push(store::boxed(cells, *self.chunks.allocator())?);
        }
        self.chunks.push(Chunk { cells: self.spares.pop(), users: CELLS });
        self.idle.0 = self.idle.0.min(self.spares.len());
        Ok(())
    }

    /// Takes `users` off the chunk that has this post, and makes it a spare if none is left.
    fn leave(&mut self, number: u64, users: u64) {
        let chunk = &mut self.chunks[((number - self.first) / CELLS) as usize];
        chunk.users -= users;
        if chunk.users == 0 {
            self.spares.extend(chunk.cells.take());
        }
    }

    fn forget_old_chunks(&mut self) {
        let old = self.chunks.iter().take_while(|chunk| chunk.cells.is_none()).count();
        if old == 0 {
            return;
        }
        self.chunks.drain(..old);
        self.first += old as u64 * CELLS;
    }

    /// One tick's share of giving back the chunks that a burst of posts has left.
    fn trim(&mut self) {
        self.idle.1 += 1;
        if self.idle.1 >= IDLE_TICKS {
            (self.surplus, self.idle) = (self.idle.0.saturating_sub(KEPT), (self.spares.len(), 0));
        }
        if self.surplus > 0 {
            let share = self.surplus.min(16 + self.surplus / 32);
            self.spares.truncate(self.spares.len().saturating_sub(share));
            (self.surplus, self.idle.0) =
                (self.surplus - share, self.idle.0.min(self.spares.len()));
            let room = self.chunks.len() + self.spares.len();
            store::trim(&mut self.spares, room);
            store::trim(&mut self.chunks, room);
        }
    }
}

impl Posts {
    pub fn new(heap: Heap) -> Self {
        let queue = Queue {
            chunks: Vec::new_in(heap),
            first: CELLS,
            end: CELLS,
            taken: CELLS,
            ticking: 0,
            done: CELLS,
            next: NonNull::dangling(),
            limit: CELLS,
            deferred: None,
            is_closed: false,
            spares: Vec::new_in(heap),
            idle: (0, 0),
            surplus: 0,
        };
        Self { is_wanted: AtomicBool::new(false), queue: BriefLock::new(queue) }
    }

    /// Adds the post that `make` returns, given its number and the room for its value, and lets
    /// `fill` put the value there. Both run under the lock, so no other thread can run or destroy the
    /// post before they have returned.
    #[inline(always)]
    pub fn push(
        &self,
        make: impl FnOnce(u64, Pointer) -> Post,
        fill: impl FnOnce(Pointer),
    ) -> Result<()> {
        let queue = &mut *self.queue.lock();
        if queue.end == queue.limit {
            queue.make_room()?;
        }
        // SAFETY: below `limit`, `next` is a cell of the last chunk that no batch includes yet.
        unsafe {
            let cell = queue.next.as_ref();
            cell.post.get().write(MaybeUninit::new(make(queue.end, cell.value.get().cast())));
            fill(cell.value.get().cast());
            cell.state.store(WAITING, Relaxed);
            (queue.next, queue.end) = (queue.next.add(1), queue.end + 1);
        }
        self.is_wanted.store(true, Relaxed);
        Ok(())
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.is_wanted.load(Relaxed)
    }

    pub fn any_waiting(&self) -> bool {
        let queue = self.queue.lock();
        let mut cells = queue.untaken().rev().filter_map(|number| queue.cell(number));
        queue.done < queue.end && cells.any(|cell| cell.state.load(Relaxed) != DONE)
    }

    /// The numbers of the posts now in the queue; some may be done.
    pub fn numbers(&self) -> Range<u64> {
        let queue = self.queue.lock();
        queue.first..queue.end
    }

    /// Shows `look` a post that is still to run, under the lock.
    pub fn peek<T>(&self, number: u64, look: impl FnOnce(&Post) -> T) -> Option<T> {
        let queue = self.queue.lock();
        let cell = queue.cell(number)?;
        cell.post_if(Some(cell.state.load(Relaxed)).filter(|&state| state == WAITING)?).map(look)
    }

    /// Takes all that has been posted, for a tick to run. The caller is inside the gate whenever it
    /// asks for the next, and so is whoever cancels a post or closes the queue.
    pub fn take(&self) -> Batch<'_> {
        let mut queue = self.queue.lock();
        queue.forget_old_chunks();
        // An exception may have passed the call that would have seen to the deferred ones.
        if let Some(deferred) = queue.deferred.take() {
            queue.taken = queue.taken.min(deferred.start);
        }
        let numbers = queue.untaken();
        queue.taken = numbers.end;
        queue.trim();
        // While chunks may have to go back, every tick looks in.
        self.is_wanted.store(queue.chunks.len() + queue.spares.len() > KEPT + 1, Relaxed);
        let outer_tick = std::mem::replace(&mut queue.ticking, numbers.end);
        Batch::new(self, numbers, Some(outer_tick))
    }

    /// Drops the posts that no tick has taken. If `close`, it drops all, and no more are accepted.
    pub fn drop_waiting(&self, close: bool) -> Batch<'_> {
        let mut queue = self.queue.lock();
        (queue.is_closed, queue.limit) = (queue.is_closed || close, queue.end);
        let numbers = if close { queue.first..queue.end } else { queue.untaken() };
        queue.taken = numbers.end;
        (numbers.start.max(if close { 0 } else { queue.ticking })..numbers.end)
            .filter_map(|number| queue.cell(number))
            .for_each(|cell| _ = cell.mark_dropped());
        Batch::new(self, numbers, None)
    }

    /// Drops one post. Returns whether it was still to run.
    pub fn cancel(&self, number: u64) -> bool {
        self.queue.lock().cell(number).is_some_and(Cell::mark_dropped)
    }

    /// A post that has been cancelled, to destroy it before a tick comes to it.
    pub fn cancelled(&self, number: u64) -> Batch<'_> {
        Batch::new(self, number..number + 1, None)
    }

    /// The dropped posts that have been put off by `Batch::defer`.
    pub fn take_deferred(&self) -> Option<Batch<'_>> {
        let numbers = self.queue.lock().deferred.take()?;
        Some(Batch::new(self, numbers, None))
    }
}

/// Posts to run or destroy. If it is dropped before its end, the rest wait for the next tick.
pub struct Batch<'a> {
    posts: &'a Posts,
    numbers: Range<u64>,
    /// For a tick's batch, the queue's `ticking` from before it. Any other batch leaves alone the
    /// posts that are still to run.
    outer_tick: Option<u64>,
    /// The chunk that it is in, where its numbers there end, and how many of that chunk's posts it
    /// has handed out. The end is 0 if it is in none.
    cells: NonNull<Cells>,
    end_in_chunk: u64,
    handed_out: u64,
}

impl<'a> Batch<'a> {
    fn new(posts: &'a Posts, numbers: Range<u64>, outer_tick: Option<u64>) -> Self {
        Self {
            posts,
            numbers,
            outer_tick,
            cells: NonNull::dangling(),
            end_in_chunk: 0,
            handed_out: 0,
        }
    }

    /// The next post, its number, and whether it is to run before it is destroyed. The caller must
    /// be done with it, and with a value that the queue keeps for it, before it asks for another.
    #[inline(always)]
    pub fn next(&mut self) -> Option<(&Post, u64, bool)> {
        loop {
            let number = self.numbers.start;
            if number >= self.end_in_chunk {
                if self.numbers.is_empty() {
                    return None;
                }
                self.enter_chunk();
                continue;
            }
            self.numbers.start += 1;
            // SAFETY: below `end_in_chunk`, this batch is one of the users of that chunk.
            let cell = unsafe { &self.cells.as_ref()[(number % CELLS) as usize] };
            let state = match cell.state.load(Relaxed) {
                WAITING if self.outer_tick.is_some() => {
                    cell.state.store(DONE, Relaxed);
                    WAITING
                }
                // Batches overlap after an exception, so a dropped post must be claimed.
                DROPPED => cell.state.swap(DONE, Relaxed),
                _ => continue,
            };
            if let Some(post) = cell.post_if(state) {
                self.handed_out += 1;
                return Some((post, number, state == WAITING));
            }
        }
    }

    /// Moves into the chunk of the next number, or past it if all its posts are done.
    #[inline(never)]
    fn enter_chunk(&mut self) {
        let queue = &mut *self.posts.queue.lock();
        self.leave_chunk(queue);
        let chunk = queue.chunk(self.numbers.start).map(|chunk| &mut queue.chunks[chunk]);
        let end = (self.numbers.start + 1).next_multiple_of(CELLS);
        match chunk {
            Some(Chunk { cells: Some(cells), users }) => {
                *users += 1;
                (self.cells, self.end_in_chunk) =
                    (NonNull::from(&**cells), end.min(self.numbers.end));
            }
            _ => self.numbers.start = end,
        }
    }

    fn leave_chunk(&mut self, queue: &mut Queue) {
        if std::mem::take(&mut self.end_in_chunk) != 0 {
            let done = std::mem::take(&mut self.handed_out);
            queue.done += done;
            queue.leave(self.numbers.start - 1, done + 1);
        }
    }

    /// Puts off destroying these dropped posts until `take_deferred`.
    pub fn defer(mut self) {
        let mut queue = self.posts.queue.lock();
        let Range { start, end } = std::mem::take(&mut self.numbers);
        let earlier = queue.deferred.take().unwrap_or(start..end);
        queue.deferred = Some(start.min(earlier.start)..end.max(earlier.end));
        self.posts.is_wanted.store(true, Relaxed);
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        let queue = &mut *self.posts.queue.lock();
        self.leave_chunk(queue);
        queue.ticking = self.outer_tick.unwrap_or(queue.ticking);
        if !self.numbers.is_empty() {
            queue.taken = queue.taken.min(self.numbers.start);
            self.posts.is_wanted.store(true, Relaxed);
        }
    }
}
