//! A lock that costs one favoured thread no atomic read-modify-write step.
//!
//! The favoured thread has a *seat*. To enter, it sets the seat's `inside` and then tests its
//! `flag`. Any other thread takes the mutex, raises that flag, and then waits until `inside` is
//! clear. A fence lies between the store and the load on both sides, so at least one side sees the
//! other's store: the favoured thread backs out, or the other one waits for it to leave. The pair
//! of fences is a compiler fence and the process-wide barrier where there is one, and otherwise the
//! stores and loads are sequentially consistent.
//!
//! While the flag is up, the favoured thread takes the mutex too. Only `favour` lowers a flag, and
//! only its caller's own, under the mutex. So at most one flag is down. A thread that has lost the
//! favour may still be about to set `inside`, which is why no two threads share a seat.
//!
//! Each holder sees what the last one wrote. A seat is left with a release store, which whoever
//! raises its flag acquires; every other hand-over goes through the mutex.
//!
//! Unsafe code: only the thread that has entered may use the value and `Holding`.

#![allow(unsafe_code)]

use super::barrier;
use super::platform::{
    AtomicPtr, AtomicU8, AtomicUsize, Condvar, Mutex, MutexGuard, NOBODY, UnsafeCell, back_off,
    compiler_fence, fence_for_loom, sleep, thread_id,
};
use crate::hint::rarely;
use crate::unwind::finally;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

/// So many different threads can be favoured in a gate's life. Later ones always take the mutex.
const SEATS: usize = if cfg!(loom) { 2 } else { 16 };

/// The values of a flag. One that is down says which pair of fences is in use.
const DOWN: u8 = 0;
const DOWN_WITHOUT_BARRIER: u8 = 1;
const UP: u8 = 2;

pub struct Seat {
    thread: AtomicUsize,
    /// 0 or 1. It is a whole word, since two one-byte stores around each call stall some processors.
    inside: AtomicUsize,
    flag: AtomicU8,
}

/// What the thread that has the mutex keeps.
#[derive(Default)]
struct Holding {
    guard: Option<MutexGuard<'static, ()>>,
    /// Whether it is in `lend`, and how often it has entered again from there.
    is_lent: bool,
    loans: u32,
    /// The threads in `sleep`. The flag stays up for them, so a thread in its seat has none to wake.
    sleepers: u32,
}

pub struct Gate<T> {
    /// The one of the seats that was favoured last.
    favoured: AtomicPtr<Seat>,
    seats: [Seat; SEATS],
    may_use_barrier: bool,
    mutex: Mutex<()>,
    /// The thread that has entered by the mutex.
    holder: AtomicUsize,
    holding: UnsafeCell<Holding>,
    woken: Condvar,
    value: UnsafeCell<T>,
}

impl Seat {
    /// Enters unless the flag is up. Only the seat's own thread may call it, from outside.
    #[inline(always)]
    pub fn try_enter(&self) -> bool {
        self.inside.store(1, Relaxed);
        compiler_fence(SeqCst);
        if self.flag.load(Acquire) == DOWN {
            return true;
        }
        rarely();
        self.inside.store(1, SeqCst);
        fence_for_loom();
        let has_entered = self.flag.load(SeqCst) != UP;
        if !has_entered {
            self.leave();
        }
        has_entered
    }

    #[inline(always)]
    pub fn leave(&self) {
        self.inside.store(0, Release);
    }

    /// Raises the flag, and waits until the seat's thread is outside. The caller has the mutex.
    fn close(&self) {
        let was = self.flag.load(Relaxed);
        if was == UP {
            return;
        }
        self.flag.store(UP, SeqCst);
        if was == DOWN && self.thread.load(Relaxed) != thread_id() {
            barrier::issue()
        } else {
            fence_for_loom()
        }
        let mut tries = 0;
        while self.inside.load(SeqCst) != 0 {
            back_off(&mut tries);
        }
    }
}

impl<T> Gate<T> {
    /// # Safety
    /// The first use must be `open`, and the gate must not move after that.
    pub unsafe fn new(value: T, may_use_barrier: bool) -> Self {
        let seat = |_| Seat {
            thread: AtomicUsize::new(NOBODY),
            inside: AtomicUsize::new(0),
            flag: AtomicU8::new(UP),
        };
        Self {
            favoured: AtomicPtr::new(std::ptr::null_mut()),
            seats: std::array::from_fn(seat),
            may_use_barrier,
            mutex: Mutex::new(()),
            holder: AtomicUsize::new(NOBODY),
            holding: UnsafeCell::default(),
            woken: Condvar::new(),
            value: UnsafeCell::new(value),
        }
    }

    /// Favours the calling thread, or else nobody.
    pub fn open(&self, favours: bool) {
        self.seat_thread(&self.seats[0], if favours { self.lowered_flag() } else { UP });
    }

    fn seat_thread(&self, seat: &Seat, flag: u8) {
        seat.thread.store(thread_id(), Relaxed);
        seat.flag.store(flag, Relaxed);
        self.favoured.store(std::ptr::from_ref(seat).cast_mut(), Relaxed);
    }

    fn lowered_flag(&self) -> u8 {
        if self.may_use_barrier && barrier::is_available() { DOWN } else { DOWN_WITHOUT_BARRIER }
    }

    /// Only a thread that has entered may use the pointer.
    #[inline]
    pub fn value(&self) -> *mut T {
        self.value.get()
    }

    #[inline]
    fn favoured(&self) -> &Seat {
        // SAFETY: the promise made to `new`.
        unsafe { &*self.favoured.load(Relaxed) }
    }

    /// Enters if this thread is favoured, is outside, and finds its flag down.
    #[inline(always)]
    pub fn try_enter(&self) -> Option<&Seat> {
        let seat = self.favoured();
        // A new thread may have a dead one's number, and then acquires what that one wrote.
        if seat.thread.load(Relaxed) != thread_id() || seat.inside.load(Acquire) != 0 {
            rarely();
            return None;
        }
        seat.try_enter().then_some(seat)
    }

    pub fn favours_this_thread(&self) -> bool {
        self.favoured().thread.load(Relaxed) == thread_id()
    }

    /// Enters by the mutex. Returns false if this thread is inside already, and not in `lend`.
    pub fn lock(&self) -> bool {
        let (seat, thread) = (self.favoured(), thread_id());
        if self.holder.load(Relaxed) == thread {
            // SAFETY: only a thread itself stores its number, so this one has the mutex.
            let holding = unsafe { &mut *self.holding.get() };
            holding.loans += u32::from(holding.is_lent);
            return std::mem::take(&mut holding.is_lent);
        }
        let is_own = seat.thread.load(Relaxed) == thread;
        if is_own && seat.inside.load(Relaxed) != 0 {
            return false;
        }
        if !is_own && seat.flag.load(Relaxed) == DOWN {
            barrier::prepare();
        }
        let guard = self.mutex.lock();
        self.favoured().close();
        self.hold(guard);
        true
    }

    fn hold<'a>(&'a self, guard: MutexGuard<'a, ()>) {
        self.holder.store(thread_id(), Relaxed);
        // SAFETY: this thread has the mutex, and takes the guard out again before it leaves.
        unsafe {
            let guard = std::mem::transmute::<MutexGuard<'a, ()>, MutexGuard<'static, ()>>(guard);
            (*self.holding.get()).guard = Some(guard);
        }
    }

    /// # Safety
    /// The caller must have entered by the mutex. That goes for all the methods below.
    unsafe fn take_guard(&self) -> MutexGuard<'_, ()> {
        self.holder.store(NOBODY, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { &mut *self.holding.get() }.guard.take().expect("this thread has the mutex")
    }

    pub unsafe fn unlock(&self) {
        // SAFETY: the caller's promise.
        unsafe {
            let holding = &mut *self.holding.get();
            if holding.loans > 0 {
                (holding.loans, holding.is_lent) = (holding.loans - 1, true);
            } else {
                drop(self.take_guard());
            }
        }
    }

    /// Runs `code` while other threads stay shut out, and lets it enter again.
    pub unsafe fn lend(&self, code: impl FnOnce()) {
        // SAFETY: the caller's promise.
        let set_lent = |is_lent| unsafe { (*self.holding.get()).is_lent = is_lent };
        set_lent(true);
        finally(&mut (), |()| code(), |()| set_lent(false));
    }

    /// Leaves until `wake_sleepers`, or for `longest` at most, and enters again. Returns how long
    /// that took, or `None` from inside `lend`, where it must not leave.
    pub unsafe fn sleep(&self, longest: Duration) -> Option<Duration> {
        // SAFETY: the caller's promise, and `sleep` returns with the mutex.
        unsafe {
            if (*self.holding.get()).loans > 0 {
                return None;
            }
            (*self.holding.get()).sleepers += 1;
            let (guard, slept) = sleep(&self.woken, self.take_guard(), longest);
            self.hold(guard);
            (*self.holding.get()).sleepers -= 1;
            Some(slept)
        }
    }

    pub fn wake_sleepers(&self) {
        self.woken.notify_all();
    }

    /// Makes the caller the favoured thread if it can, which is then inside by the seat returned.
    pub unsafe fn favour(&self) -> Option<&Seat> {
        // SAFETY: the caller's promise.
        let Holding { sleepers: 0, loans: 0, .. } = (unsafe { &*self.holding.get() }) else {
            return None;
        };
        let is_ours_or_free =
            |seat: &&Seat| [thread_id(), NOBODY].contains(&seat.thread.load(Relaxed));
        let seat = self.seats.iter().find(is_ours_or_free)?;
        seat.inside.store(1, Relaxed);
        self.seat_thread(seat, self.lowered_flag());
        // SAFETY: the caller's promise.
        drop(unsafe { self.take_guard() });
        Some(seat)
    }
}
