//! A list and a heap that are threaded through their members, so that moving one needs no memory.

/// A member's neighbours. It is in one list or heap at a time.
#[derive(Clone, Copy)]
pub struct Links<I> {
    /// It means nothing in a list's first member. In a heap, a first child has its parent here.
    pub prev: Option<I>,
    pub next: Option<I>,
    /// In a heap: the first child.
    pub child: Option<I>,
}

impl<I> Links<I> {
    pub const NONE: Self = Self::between(None, None);

    pub const fn between(prev: Option<I>, next: Option<I>) -> Self {
        Self { prev, next, child: None }
    }
}

/// Where the members are kept.
pub trait Nodes<I> {
    type Key: Ord + Copy;
    fn key(&self, id: I) -> Self::Key;
    fn links(&mut self, id: I) -> &mut Links<I>;
}

#[derive(Clone, Copy)]
pub struct List<I> {
    pub first: Option<I>,
    pub last: Option<I>,
}

impl<I: Copy + Eq> List<I> {
    pub const EMPTY: Self = Self { first: None, last: None };

    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::EMPTY)
    }

    /// Makes neighbours of two members. `None` stands for an end of the list.
    #[inline]
    fn join(&mut self, prev: Option<I>, next: Option<I>, nodes: &mut impl Nodes<I>) {
        match prev {
            Some(prev) => nodes.links(prev).next = next,
            None => self.first = next,
        }
        match next {
            Some(next) => nodes.links(next).prev = prev,
            None => self.last = prev,
        }
    }

    #[inline]
    pub fn push(&mut self, id: I, nodes: &mut impl Nodes<I>) {
        let prev = self.last.replace(id);
        *nodes.links(id) = Links::between(prev, None);
        match prev {
            Some(prev) => nodes.links(prev).next = Some(id),
            None => self.first = Some(id),
        }
    }

    pub fn append(&mut self, other: Self, nodes: &mut impl Nodes<I>) {
        if other.first.is_some() {
            self.join(self.last, other.first, nodes);
            self.last = other.last;
        }
    }

    #[inline]
    pub fn remove(&mut self, id: I, nodes: &mut impl Nodes<I>) {
        let links = *nodes.links(id);
        self.unlink(id, links, nodes);
    }

    /// As `remove`, with the member's links in hand.
    #[inline]
    pub fn unlink(&mut self, id: I, Links { prev, next, .. }: Links<I>, nodes: &mut impl Nodes<I>) {
        if self.first == Some(id) { self.drop_first(next) } else { self.join(prev, next, nodes) }
    }

    /// Takes out the first member, which has this `next`.
    #[inline]
    pub fn drop_first(&mut self, next: Option<I>) {
        (self.first, self.last) = (next, self.last.filter(|_| next.is_some()));
    }

    #[inline]
    pub fn pop(&mut self, nodes: &mut impl Nodes<I>) -> Option<I> {
        self.first.inspect(|&id| self.remove(id, nodes))
    }

    /// Splits off the members up to and including `last`.
    pub fn split_front(&mut self, last: I, nodes: &mut impl Nodes<I>) -> Self {
        let front = Self { first: self.first, last: Some(last) };
        let rest = nodes.links(last).next.take();
        self.drop_first(rest);
        front
    }

    /// Merges two sorted lists, a run at a time.
    pub fn merge(&mut self, mut other: Self, nodes: &mut impl Nodes<I>) {
        let mut own = self.take();
        while let (Some(mut first), Some(mut bound)) = (own.first, other.first) {
            if nodes.key(bound) < nodes.key(first) {
                (own, other, first, bound) = (other, own, bound, first);
            }
            let bound = nodes.key(bound);
            let mut last = own.last.filter(|&last| nodes.key(last) < bound).unwrap_or(first);
            while let Some(next) = nodes.links(last).next
                && nodes.key(next) < bound
            {
                last = next;
            }
            self.append(own.split_front(last, nodes), nodes);
        }
        self.append(if own.first.is_some() { own } else { other }, nodes);
    }
}

/// A pairing heap, least key first. Adding takes constant time, and removing takes logarithmic time
/// on average.
#[derive(Clone, Copy)]
pub struct PairingHeap<I> {
    root: Option<I>,
}

impl<I: Copy + Eq> PairingHeap<I> {
    pub const EMPTY: Self = Self { root: None };

    pub fn first(&self) -> Option<I> {
        self.root
    }

    pub fn push(&mut self, id: I, nodes: &mut impl Nodes<I>) {
        *nodes.links(id) = Links::NONE;
        self.add_tree(id, nodes);
    }

    fn add_tree(&mut self, tree: I, nodes: &mut impl Nodes<I>) {
        self.root = Some(self.root.map_or(tree, |root| meld(root, tree, nodes)));
    }

    pub fn remove(&mut self, id: I, nodes: &mut impl Nodes<I>) {
        let Links { prev, next, child } = *nodes.links(id);
        if let Some(prev) = prev.filter(|_| self.root != Some(id)) {
            let before = nodes.links(prev);
            *if before.child == Some(id) { &mut before.child } else { &mut before.next } = next;
            if let Some(next) = next {
                nodes.links(next).prev = Some(prev);
            }
        } else {
            self.root = None;
        }
        if let Some(tree) = meld_siblings(child, nodes) {
            self.add_tree(tree, nodes);
        }
    }
}

/// Makes one tree of two, and returns its root. A root's `prev` and `next` mean nothing.
fn meld<I: Copy>(a: I, b: I, nodes: &mut impl Nodes<I>) -> I {
    let (parent, child) = if nodes.key(b) < nodes.key(a) { (b, a) } else { (a, b) };
    let sibling = nodes.links(parent).child.replace(child);
    let links = nodes.links(child);
    (links.prev, links.next) = (Some(parent), sibling);
    if let Some(sibling) = sibling {
        nodes.links(sibling).prev = Some(child);
    }
    parent
}

/// Melds siblings in pairs from the first to the last, and then the pairs from the last back.
fn meld_siblings<I: Copy>(mut next: Option<I>, nodes: &mut impl Nodes<I>) -> Option<I> {
    let mut pairs = None;
    while let Some(first) = next {
        let second = nodes.links(first).next;
        next = second.and_then(|second| nodes.links(second).next);
        let pair = second.map_or(first, |second| meld(first, second, nodes));
        nodes.links(pair).next = pairs.replace(pair);
    }
    let mut tree = pairs?;
    pairs = nodes.links(tree).next;
    while let Some(pair) = pairs {
        pairs = nodes.links(pair).next;
        tree = meld(tree, pair, nodes);
    }
    Some(tree)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::iter::from_fn;

    /// Each member is its own key.
    impl Nodes<usize> for Vec<Links<usize>> {
        type Key = usize;
        fn key(&self, id: usize) -> usize {
            id
        }
        fn links(&mut self, id: usize) -> &mut Links<usize> {
            &mut self[id]
        }
    }

    #[test]
    fn a_heap_gives_what_is_left_in_order() {
        let (mut heap, mut nodes) = (PairingHeap::EMPTY, vec![Links::NONE; 1000]);
        let shuffled = (0..1000).map(|n| n * 387 % 1000);
        shuffled.clone().for_each(|id| heap.push(id, &mut nodes));
        shuffled.filter(|id| id % 3 == 0).for_each(|id| heap.remove(id, &mut nodes));
        let rest = from_fn(|| heap.first().inspect(|&id| heap.remove(id, &mut nodes)));
        assert!(rest.eq((0..1000).filter(|id| id % 3 != 0)));
    }

    #[test]
    fn merging_keeps_the_order() {
        let (mut lists, mut nodes) = ([List::EMPTY; 2], vec![Links::NONE; 100]);
        (0..100).for_each(|id| lists[id * id / 7 % 2].push(id, &mut nodes));
        let [mut merged, other] = lists;
        merged.merge(other, &mut nodes);
        assert!(from_fn(|| merged.pop(&mut nodes)).eq(0..100));
    }
}
