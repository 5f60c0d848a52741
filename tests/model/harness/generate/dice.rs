//! The source of a generated program's choices: a seeded sequence, or the fuzzer's bytes.

pub struct Dice<'a> {
    bytes: &'a [u8],
    /// `None` when the bytes are all there is.
    state: Option<u64>,
}

impl<'a> Dice<'a> {
    pub fn seeded(seed: u64) -> Self {
        Dice { bytes: &[], state: Some(seed) }
    }

    /// One byte for each choice, so that a small change to the input is a small one to the program.
    pub fn loaded(bytes: &'a [u8]) -> Self {
        Dice { bytes, state: None }
    }

    pub fn is_used_up(&self) -> bool {
        self.state.is_none() && self.bytes.is_empty()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        let number = match &mut self.state {
            // SplitMix64, written out so that a seed means the same program for ever.
            Some(state) => {
                *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
                let z = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
                let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
                z ^ (z >> 31)
            }
            None if limit > 256 => self.byte() << 8 | self.byte(),
            None => self.byte(),
        };
        (number % limit as u64) as usize
    }

    fn byte(&mut self) -> u64 {
        self.bytes.split_off_first().map_or(0, |&byte| byte.into())
    }

    /// False once the bytes have run out.
    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
