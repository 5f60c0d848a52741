//! Selectors and names, each stored once however many entries use it.

use super::{Array, Boxed, Heap, Id, Index, NONE, Slab, Slot, hash_bytes};
use crate::error::Result;

/// Holds any member pointer, and most keys, without an allocation of its own.
const SHORT: usize = 24;

/// Labels with different tags never match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Function,
    Member,
    Text,
}

enum Bytes {
    Short(u8, [u8; SHORT]),
    Long(Boxed<Array<u8>>),
}

struct Label {
    bytes: Bytes,
    tag: Tag,
    hash: u32,
    users: u32,
}

impl Label {
    #[inline(always)]
    fn is(&self, tag: Tag, bytes: &[u8]) -> bool {
        self.tag == tag && *bytes == *self.bytes.as_slice()
    }
}

impl Slot for Label {
    fn vacant(next: Id) -> Self {
        Self { bytes: Bytes::Short(0, [0; SHORT]), tag: Tag::Text, hash: next, users: 0 }
    }

    fn next_vacant(&self) -> Id {
        self.hash
    }

    fn is_vacant(&self) -> bool {
        self.users == 0
    }
}

pub struct Labels {
    labels: Slab<Label>,
    index: Index,

    heap: Heap,
}

impl Bytes {
    fn new(heap: Heap, bytes: &[u8]) -> Result<Self> {
        let mut short = [0; SHORT];
        if let Some(part) = short.get_mut(..bytes.len()) {
            part.copy_from_slice(bytes);
            return Ok(Self::Short(bytes.len() as u8, short));
        }
        let mut long = Array::with_capacity(heap, bytes.len())?;
        bytes.iter().for_each(|&byte| long.push(byte));
        Boxed::new(heap, || long).map(Self::Long)
    }

    #[inline(always)]
    fn as_slice(&self) -> &[u8] {
        match self {
            Self::Short(len, bytes) => &bytes[..usize::from(*len).min(SHORT)],
            Self::Long(bytes) => bytes,
        }
    }
}

impl Labels {
    pub const fn new(heap: Heap) -> Self {
        Self { labels: Slab::new(heap), index: Index::new(heap), heap }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn get(&self, id: Id) -> Option<(Tag, &[u8])> {
        self.labels.get(id).map(|label| (label.tag, label.bytes.as_slice()))
    }

    pub fn find(&self, tag: Tag, bytes: &[u8]) -> Option<Id> {
        self.index.find(hash_bytes(tag as u32, bytes), |id| self.labels[id].is(tag, bytes))
    }

    /// Finds or makes the label, and counts one more user of it. `hint` is where to look first,
    /// and is set to the result: a host tends to use the same label many times running.
    #[inline(always)]
    pub fn acquire(&mut self, tag: Tag, bytes: &[u8], hint: &mut Id) -> Result<Id> {
        match self.labels.slot_mut(*hint) {
            Some(label) if label.is(tag, bytes) && label.users > 0 => label.users += 1,
            _ => *hint = self.find_or_add(tag, bytes)?,
        }
        Ok(*hint)
    }

    #[inline(never)]
    fn find_or_add(&mut self, tag: Tag, bytes: &[u8]) -> Result<Id> {
        let Some(id) = self.find(tag, bytes) else { return self.add(tag, bytes) };
        self.share(id);
        Ok(id)
    }

    fn add(&mut self, tag: Tag, bytes: &[u8]) -> Result<Id> {
        self.reserve(1)?;
        let hash = hash_bytes(tag as u32, bytes);
        let id =
            self.labels.insert(Label { bytes: Bytes::new(self.heap, bytes)?, tag, hash, users: 1 });
        self.index.insert(hash, id);
        Ok(id)
    }

    /// Counts one more user of `id`, which may be `NONE`.
    #[inline]
    pub fn share(&mut self, id: Id) {
        if id != NONE {
            self.labels[id].users += 1;
        }
    }

    /// Counts one user less of `id`, which may be `NONE`.
    #[inline(always)]
    pub fn release(&mut self, id: Id) {
        match self.labels.slot_mut(id) {
            Some(Label { users: 1, .. }) => self.forget(id),
            Some(label) => label.users -= 1,
            None => {}
        }
    }

    fn forget(&mut self, id: Id) {
        self.index.remove(self.labels[id].hash, id);
        self.labels.remove(id);
    }

    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        self.labels.reserve(extra)?;
        self.index.reserve(extra, |id| self.labels[id].hash)
    }

    pub fn trim(&mut self, keep: usize) {
        self.labels.trim(keep);
        self.index.trim(keep, |id| self.labels[id].hash);
    }
}
