//! A set of small numbers that finds its next member quickly, however far off that is.

use super::{Heap, Vec, lengthen, trim};
use crate::error::Result;

const WORD: usize = u64::BITS as usize;

pub struct BitSet {
    words: Vec<u64>,
    /// A bit for each of `words` that is not 0.
    summary: Vec<u64>,
    first: usize,
}

/// The first bit that is set in `words`, from bit `from` on.
fn first_bit(words: &[u64], from: usize) -> Option<usize> {
    let mut place = from / WORD;
    let mut word = words.get(place)? & u64::MAX << (from % WORD);
    while word == 0 {
        place += 1;
        word = *words.get(place)?;
    }
    Some(place * WORD + word.trailing_zeros() as usize)
}

impl BitSet {
    pub fn new(heap: Heap) -> Self {
        Self { words: Vec::new_in(heap), summary: Vec::new_in(heap), first: usize::MAX }
    }

    /// Makes room for the numbers below `end`.
    pub fn reserve(&mut self, end: usize) -> Result<()> {
        lengthen(&mut self.words, end.div_ceil(WORD))?;
        lengthen(&mut self.summary, end.div_ceil(WORD * WORD))
    }

    /// Gives back the room for the numbers from `end` on, none of which may be in the set.
    pub fn trim(&mut self, end: usize) {
        for (words, each) in [(&mut self.words, WORD), (&mut self.summary, WORD * WORD)] {
            words.truncate(end.div_ceil(each));
            trim(words, 0);
        }
    }

    pub fn insert(&mut self, number: usize) {
        let place = number / WORD;
        self.words[place] |= 1 << (number % WORD);
        self.summary[place / WORD] |= 1 << (place % WORD);
        self.first = self.first.min(number);
    }

    #[inline]
    pub fn remove(&mut self, number: usize) {
        let place = number / WORD;
        self.words[place] &= !(1 << (number % WORD));
        if self.words[place] == 0 {
            self.summary[place / WORD] &= !(1 << (place % WORD));
            self.first = self.first_from(self.first).unwrap_or(usize::MAX);
        } else if number == self.first {
            self.first = place * WORD + self.words[place].trailing_zeros() as usize;
        }
    }

    /// The least member, or `usize::MAX`.
    pub fn first(&self) -> usize {
        self.first
    }

    /// The least member that is at least `from`.
    pub fn first_from(&self, from: usize) -> Option<usize> {
        let place = from / WORD;
        first_bit(self.words.get(..=place)?, from)
            .or_else(|| first_bit(&self.words, first_bit(&self.summary, place + 1)? * WORD))
    }

    pub fn last(&self) -> Option<usize> {
        let top = self.summary.iter().rposition(|&word| word != 0)?;
        let place = top * WORD + self.summary[top].ilog2() as usize;
        Some(place * WORD + self.words[place].ilog2() as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_its_members_across_words() {
        let (mut set, members) = (BitSet::new(Heap::SYSTEM), [3, 63, 64, 4_095, 4_096, 20_000]);
        set.reserve(20_001).unwrap();
        members.into_iter().for_each(|number| set.insert(number));
        for gone in 0..=members.len() {
            let left = &members[..members.len() - gone];
            for from in 0..20_100 {
                assert_eq!(set.first_from(from), left.iter().copied().find(|&n| n >= from));
            }
            assert_eq!(set.first(), left.first().copied().unwrap_or(usize::MAX));
            assert_eq!(set.last(), left.last().copied());
            left.last().into_iter().for_each(|&last| set.remove(last));
        }
    }
}
