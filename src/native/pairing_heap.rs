//! A heap that is threaded through its members, so that adding one needs no memory.

/// A member's neighbours.
#[derive(Clone, Copy)]
pub struct Links<I> {
    /// The sibling before it, or the parent of a first child.
    pub prev: Option<I>,
    pub next: Option<I>,
    /// The first child.
    pub child: Option<I>,
}

impl<I> Links<I> {
    pub const NONE: Self = Self { prev: None, next: None, child: None };
}

/// Where the members are kept.
pub trait Nodes<I> {
    type Key: Ord + Copy;
    fn key(&self, id: I) -> Self::Key;
    fn links(&mut self, id: I) -> &mut Links<I>;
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

    /// Adds members that come in order. Each becomes the only child of the one before, so they can
    /// be popped without a comparison among themselves.
    pub fn add_sorted(&mut self, mut ids: impl Iterator<Item = I>, nodes: &mut impl Nodes<I>) {
        let Some(first) = ids.next() else { return };
        let (mut prev, mut current) = (None, Some(first));
        while let Some(id) = current {
            current = ids.next();
            *nodes.links(id) = Links { prev: prev.replace(id), next: None, child: current };
        }
        self.add_tree(first, nodes);
    }

    fn add_tree(&mut self, tree: I, nodes: &mut impl Nodes<I>) {
        self.root = Some(self.root.map_or(tree, |root| meld(root, tree, nodes)));
    }

    pub fn pop(&mut self, nodes: &mut impl Nodes<I>) -> Option<I> {
        self.root.inspect(|&root| self.drop_first(*nodes.links(root), nodes))
    }

    /// As `pop`, with the first member's links in hand.
    #[inline]
    pub fn drop_first(&mut self, Links { child, .. }: Links<I>, nodes: &mut impl Nodes<I>) {
        let has_siblings = child.is_some_and(|child| nodes.links(child).next.is_some());
        self.root = if has_siblings { meld_siblings(child, nodes) } else { child };
    }

    pub fn remove(&mut self, id: I, nodes: &mut impl Nodes<I>) {
        let links @ Links { prev, next, child } = *nodes.links(id);
        let Some(prev) = prev.filter(|_| self.root != Some(id)) else {
            return self.drop_first(links, nodes);
        };
        let before = nodes.links(prev);
        *if before.child == Some(id) { &mut before.child } else { &mut before.next } = next;
        if let Some(next) = next {
            nodes.links(next).prev = Some(prev);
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
        let rest = from_fn(|| heap.pop(&mut nodes));
        assert!(rest.eq((0..1000).filter(|id| id % 3 != 0)));
    }

    #[test]
    fn sorted_members_take_their_places_among_the_others() {
        let (mut heap, mut nodes) = (PairingHeap::EMPTY, vec![Links::NONE; 90]);
        heap.add_sorted((0..90).step_by(3), &mut nodes);
        (1..90).step_by(3).for_each(|id| heap.push(id, &mut nodes));
        heap.add_sorted((2..90).step_by(3), &mut nodes);
        heap.remove(45, &mut nodes);
        assert!(from_fn(|| heap.pop(&mut nodes)).eq((0..90).filter(|&id| id != 45)));
    }
}
