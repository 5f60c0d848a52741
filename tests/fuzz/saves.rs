//! Coverage-guided input for the reader of saved state.
#![no_main]

#[path = "../model/harness/mod.rs"]
#[expect(dead_code, reason = "most of it serves the generated programs")]
mod harness;

use harness::generate::{self, Dice, Size};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    harness::try_saved_bytes(bytes);
});

// Now and then it starts afresh from a real save, so the fuzzer needs no corpus to begin with.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], length: usize, room: usize, seed: u32| {
    if seed.is_multiple_of(256)
        && let Some(save) =
            harness::saves_of(&generate::program(Dice::seeded(seed.into()), Size::Small)).pop()
        && save.len() <= room
    {
        bytes[..save.len()].copy_from_slice(&save);
        return save.len();
    }
    libfuzzer_sys::fuzzer_mutate(bytes, length, room)
});
