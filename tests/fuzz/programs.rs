//! Coverage-guided programs over the C interface, compared with the reference model.
#![no_main]

#[path = "../model/harness/mod.rs"]
#[expect(dead_code, reason = "part of it serves only the traces")]
mod harness;

use harness::generate::{self, Dice, Size};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut dice = Dice::loaded(bytes);
    let size = match dice.below(256) {
        // Crowds take a hundred times as long, and are left to the generated programs.
        255 => Size::Party,
        _ => Size::Small,
    };
    harness::report::check(&generate::program(dice, size), "this input");
});
