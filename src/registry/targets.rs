//! The targets that have entries, found by their addresses.
//!
//! Nearly every call begins here, so this is a table of its own, with linear probing and few buckets
//! in use. A look-up takes a third of the instructions that it would in `store::Table`.

use super::{TimerId, UpdateId};
use crate::error::Result;
use crate::hint::seldom;
use crate::host::Target;
use crate::store::{self, Heap, Vec, hash_address};

/// The first entry in each of a target's two lists. It is a copy, and goes out of date when one of
/// the target's entries is added or removed.
pub struct Lists<U, T> {
    pub updates: Option<UpdateId<U>>,
    pub timers: Option<TimerId<T>>,
}

impl<U, T> Lists<U, T> {
    pub const EMPTY: Self = Self { updates: None, timers: None };

    pub fn is_empty(self) -> bool {
        self.updates.is_none() && self.timers.is_none()
    }
}

impl<U, T> Copy for Lists<U, T> {}

impl<U, T> Clone for Lists<U, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A free bucket has no target, and empty lists.
type Bucket<U, T> = (Option<Target>, Lists<U, T>);

pub struct Targets<U, T> {
    /// None, or a power of two.
    buckets: Vec<Bucket<U, T>>,
    len: usize,
    /// The targets that there is room for.
    capacity: usize,
}

/// A table is at most five eighths full, and a quarter full while that costs little memory.
fn capacity_of(buckets: usize) -> usize {
    if buckets <= 1 << 13 { buckets / 4 } else { buckets / 8 * 5 }
}

impl<U, T> Targets<U, T> {
    const FREE: Bucket<U, T> = (None, Lists::EMPTY);

    pub fn new(heap: Heap) -> Self {
        Self { buckets: Vec::new_in(heap), len: 0, capacity: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    fn wrap(&self, place: usize) -> usize {
        place & self.buckets.len().wrapping_sub(1)
    }

    /// Where the search for a target begins.
    fn home(&self, target: Target) -> usize {
        self.wrap(hash_address(target.addr().get()))
    }

    /// The target's bucket, or else the free one that it would get, unless there are no buckets.
    #[inline(always)]
    fn place(&self, target: Target) -> Option<usize> {
        let mut place = self.home(target);
        while seldom(self.buckets.get(place)?.0.is_some_and(|other| other != target)) {
            place = self.wrap(place + 1);
        }
        Some(place)
    }

    /// The target's lists, which are empty if it has no entries.
    #[inline(always)]
    pub fn get(&self, target: Target) -> Lists<U, T> {
        self.place(target).map_or(Lists::EMPTY, |place| self.buckets[place].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Target, Lists<U, T>)> {
        self.buckets.iter().filter_map(|&(target, lists)| Some((target?, lists)))
    }

    /// Changes the target's lists, if it has any. Returns whether that has emptied them.
    #[inline(always)]
    pub fn change(&mut self, target: Target, change: impl FnOnce(&mut Lists<U, T>)) -> bool {
        let Some(place) = self.place(target) else { return false };
        let (Some(_), lists) = &mut self.buckets[place] else { return false };
        change(lists);
        let is_empty = lists.is_empty();
        if is_empty {
            self.remove(place);
        }
        is_empty
    }

    /// Frees a bucket, and moves back the targets whose searches would stop there.
    fn remove(&mut self, mut free: usize) {
        let mut place = self.wrap(free + 1);
        while let bucket @ (Some(target), _) = self.buckets[place] {
            let steps_from = |start: usize| self.wrap(place.wrapping_sub(start));
            if steps_from(self.home(target)) >= steps_from(free) {
                (self.buckets[free], free) = (bucket, place);
            }
            place = self.wrap(place + 1);
        }
        self.buckets[free] = Self::FREE;
        self.len -= 1;
    }

    /// Changes the target's lists, and leaves them with an entry. A new target must have room.
    #[inline(always)]
    pub fn add_to(&mut self, target: Target, change: impl FnOnce(&mut Lists<U, T>)) {
        let place = self.place(target).expect("room was reserved");
        let (old, lists) = &mut self.buckets[place];
        self.len += usize::from(old.replace(target).is_none());
        change(lists);
    }

    #[inline]
    pub fn reserve_one(&mut self) -> Result<()> {
        self.reserve_total(self.len + 1)
    }

    #[inline]
    pub fn reserve_total(&mut self, targets: usize) -> Result<()> {
        if targets <= self.capacity { Ok(()) } else { self.rebuild(targets) }
    }

    /// Moves to the smallest table that has room for so many targets.
    #[cold]
    fn rebuild(&mut self, targets: usize) -> Result<()> {
        let (mut new, mut buckets) = (Self::new(*self.buckets.allocator()), 0);
        while new.capacity < targets {
            buckets = (2 * buckets).max(16);
            new.capacity = capacity_of(buckets);
        }
        store::reserve(&mut new.buckets, buckets)?;
        new.buckets.resize(buckets, Self::FREE);
        self.iter().for_each(|(target, old)| new.add_to(target, |lists| *lists = old));
        *self = new;
        Ok(())
    }

    pub fn clear(&mut self) {
        self.buckets.fill(Self::FREE);
        self.len = 0;
    }

    /// Gives back the room beyond `keep` targets, as `store::trim` does for a vector.
    pub fn trim(&mut self, keep: usize) {
        let keep = keep.max(self.len);
        if keep < capacity_of(self.buckets.len() / 2) / 2 {
            _ = self.rebuild(keep);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Id;

    #[test]
    fn objects_of_any_size_are_found_in_a_few_steps_and_after_their_neighbours_have_gone() {
        for size in (1..=600).map(|words| 8 * words).chain([1, 10_584, 1 << 16]) {
            let address = |n: usize| std::ptr::without_provenance_mut(0x5555_0010 + n * size);
            // That many fill a table as far as it goes.
            let all = || (0..10_240).map(|n| Target::new(address(n)).unwrap());
            let mut targets = Targets::<(), ()>::new(Heap::SYSTEM);
            for target in all() {
                targets.reserve_one().unwrap();
                targets.add_to(target, |lists| lists.timers = Id::new(1));
            }
            let steps =
                |it| targets.wrap(targets.place(it).unwrap().wrapping_sub(targets.home(it)));
            assert!(all().map(steps).sum::<usize>() < 2 * 10_240, "size {size}");
            assert!(all().step_by(2).all(|it| targets.change(it, |lists| lists.timers = None)));
            assert!(all().enumerate().all(|(n, it)| targets.get(it).is_empty() == (n % 2 == 0)));
        }
    }

    #[test]
    fn trimming_rebuilds_the_table_only_to_make_it_smaller() {
        let mut targets = Targets::<(), ()>::new(Heap::SYSTEM);
        targets.reserve_total(50_000).unwrap();
        for keep in (0..50_000).rev() {
            let (start, size) = (targets.buckets.as_ptr(), targets.buckets.len());
            targets.trim(keep);
            assert!(targets.buckets.as_ptr() == start || targets.buckets.len() < size, "{keep}");
        }
        assert_eq!(targets.buckets.len(), 0);
    }
}
