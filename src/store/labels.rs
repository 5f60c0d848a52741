//! Selectors and names, each stored once however many entries use it.

use super::{Array, Boxed, Heap, Id, Index, NONE, Slab, hash_bytes};
use crate::error::Result;

/// Holds any member pointer, and most keys and class names, without an allocation of its own.
const SHORT: usize = 32;

/// How many labels are remembered without their hashes.
const RECENT: usize = 32;

/// Labels with different tags never match.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tag {
    /// Of a slot without a label.
    #[default]
    None,
    Function,
    Member,
    Text,
}

#[derive(Default)]
struct Label {
    short: [u8; SHORT],
    long: Option<Boxed<Array<u8>>>,
    len: u32,
    hash: u32,
    users: u32,
    tag: Tag,
}

/// The first `N` bytes and the last `N`, which may overlap.
#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<([u8; N], [u8; N])> {
    Some((*bytes.first_chunk()?, *bytes.last_chunk()?))
}

/// A place in the table of recent labels. It reads only the ends, which mostly tell them apart.
#[inline(always)]
fn recent_place(bytes: &[u8]) -> usize {
    let word = match ends(bytes) {
        Some((first, last)) => {
            u64::from_ne_bytes(first).wrapping_add(u64::from_ne_bytes(last) << 1)
        }
        None => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - RECENT.ilog2())) as usize
}

impl Label {
    fn new(heap: Heap, tag: Tag, bytes: &[u8], hash: u32) -> Result<Self> {
        let mut label = Self { len: bytes.len() as u32, hash, users: 1, tag, ..Self::default() };
        if let Some(part) = label.short.get_mut(..bytes.len()) {
            part.copy_from_slice(bytes);
        } else {
            let mut long = Array::with_capacity(heap, bytes.len())?;
            bytes.iter().for_each(|&byte| long.push(byte));
            label.long = Some(Boxed::new(heap, || long)?);
        }
        Ok(label)
    }

    fn bytes(&self) -> &[u8] {
        match &self.long {
            Some(long) => long,
            None => &self.short[..self.len as usize],
        }
    }

    #[inline(always)]
    fn is(&self, tag: Tag, bytes: &[u8]) -> bool {
        self.tag == tag
            && self.len as usize == bytes.len()
            && match bytes.len() {
                len @ 8..=16 => ends::<8>(&self.short[..len]) == ends(bytes),
                len @ 17..=SHORT => ends::<16>(&self.short[..len]) == ends(bytes),
                _ => self.bytes() == bytes,
            }
    }
}

pub struct Labels {
    labels: Slab<Label>,
    index: Index,
    /// Where to look first: a host tends to use a few labels many times.
    recent: [Id; RECENT],
    heap: Heap,
}

impl Labels {
    pub const fn new(heap: Heap) -> Self {
        Self { labels: Slab::new(heap), index: Index::new(heap), recent: [NONE; RECENT], heap }
    }

    pub fn len(&self) -> usize {
        self.labels.used(0)
    }

    pub fn get(&self, id: Id) -> Option<(Tag, &[u8])> {
        self.labels.slot(id).filter(|label| label.users > 0).map(|label| (label.tag, label.bytes()))
    }

    /// The label, if it is among those used lately.
    #[inline(always)]
    pub fn find_recent(&self, (tag, bytes): (Tag, &[u8])) -> Option<Id> {
        let id = self.recent[recent_place(bytes)];
        self.labels.slot(id)?.is(tag, bytes).then_some(id)
    }

    #[inline(never)]
    pub fn find(&self, (tag, bytes): (Tag, &[u8])) -> Option<Id> {
        self.find_recent((tag, bytes)).or_else(|| {
            self.index.find(hash_bytes(tag as u32, bytes), |id| self.labels[id].is(tag, bytes))
        })
    }

    /// Finds or makes the label, and counts one more user of it.
    #[inline(never)]
    pub fn acquire(&mut self, (tag, bytes): (Tag, &[u8])) -> Result<Id> {
        let found = self.find((tag, bytes)).inspect(|&id| self.share(id));
        let id = found.map_or_else(|| self.add(tag, bytes), Ok)?;
        self.recent[recent_place(bytes)] = id;
        Ok(id)
    }

    fn add(&mut self, tag: Tag, bytes: &[u8]) -> Result<Id> {
        self.reserve(1)?;
        let hash = hash_bytes(tag as u32, bytes);
        let id = self.labels.insert(Label::new(self.heap, tag, bytes, hash)?);
        self.index.insert(hash, id);
        Ok(id)
    }

    /// Counts one more user of `id`, which may be `NONE`.
    #[inline(always)]
    pub fn share(&mut self, id: Id) {
        if let Some(label) = self.labels.slot_mut(id) {
            label.users += 1;
        }
    }

    /// Counts one user less of `id`, which may be `NONE`.
    #[inline(always)]
    pub fn release(&mut self, id: Id) {
        if let Some(label) = self.labels.slot_mut(id) {
            label.users -= 1;
            if label.users == 0 {
                self.forget(id);
            }
        }
    }

    #[cold]
    fn forget(&mut self, id: Id) {
        self.index.remove(self.labels[id].hash, id);
        self.labels.remove(id);
    }

    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        self.labels.reserve(0, extra)?;
        self.index.reserve(extra, |id| self.labels[id].hash)
    }

    pub fn trim(&mut self, keep: usize, budget: &mut usize) {
        self.labels.trim([keep], budget, &mut |_| {});
        self.index.trim(keep, |id| self.labels[id].hash);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_that_differ_in_any_one_byte_or_in_their_tags_are_different() {
        let mut labels = Labels::new(Heap::SYSTEM);
        for len in 0..=SHORT + 8 {
            let plain = vec![0; len];
            let id = labels.acquire((Tag::Text, &plain)).unwrap();
            for at in 0..len {
                let mut other = plain.clone();
                other[at] = 1;
                assert!(!labels.labels[id].is(Tag::Text, &other), "byte {at} of {len}");
            }
            assert_eq!(labels.find((Tag::Member, &plain)), None);
            assert_eq!(labels.find_recent((Tag::Text, &plain)), Some(id));
            assert!(labels.get(id) == Some((Tag::Text, &plain[..])));
        }
        assert_eq!(labels.len(), SHORT + 9);
    }

    #[test]
    fn a_label_that_has_gone_is_not_recent() {
        let mut labels = Labels::new(Heap::SYSTEM);
        for bytes in [&b""[..], b"a selector"] {
            let id = labels.acquire((Tag::Text, bytes)).unwrap();
            labels.release(id);
            assert_eq!(labels.find((Tag::Text, bytes)), None);
        }
    }
}
