//! Coverage-guided input for the reader of saved state.
#![no_main]

#[path = "../model/harness/mod.rs"]
#[expect(dead_code, reason = "most of it serves the generated programs")]
mod harness;

use harness::generate::{self, Dice, Size};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    harness::try_saved_bytes(bytes);
});

/// A real save: mostly one of today's version.
fn real_save(seed: u32) -> Option<Vec<u8>> {
    if seed.is_multiple_of(16) {
        return Some(include_bytes!("../../ffi-tests/saved/version-1.bin").into());
    }
    harness::saves_of(&generate::program(Dice::seeded(seed.into()), Size::Small)).pop()
}

// Now and then it starts afresh from a real save, so the fuzzer needs no corpus to begin with.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], length: usize, room: usize, seed: u32| {
    if seed.is_multiple_of(256)
        && let Some(save) = real_save(seed / 256)
        && save.len() <= room
    {
        bytes[..save.len()].copy_from_slice(&save);
        return save.len();
    }
    libfuzzer_sys::fuzzer_mutate(bytes, length, room)
});
