//! The library against a reference model, on generated programs. docs/testing.md has the commands.

mod corners;
mod findings;
mod forgeries;
mod harness;
mod saves;
mod traces;

use harness::event::{Event, Seconds};
use harness::generate::{self, Dice, Size};
use harness::{report, settings};

fn compare_programs(size: Size, count: u64) {
    let first = settings::number("MODEL_SEED", 0);
    let count = count * settings::number("MODEL_ROUNDS", 1);
    let (mut calls, mut callbacks) = (0, 0);
    for seed in first..first + count {
        let program = generate::program(Dice::seeded(seed), size);
        let record = report::check(&program, format_args!("{size:?} program {seed}")).library;
        calls += record.iter().filter(|line| line.op.is_some()).count();
        callbacks += record.iter().filter(|line| matches!(line.event, Event::Call { .. })).count();
    }
    println!("{count} programs ({size:?}) from seed {first}: {calls} calls, {callbacks} callbacks");
}

#[test]
fn tiny_programs_agree_with_the_model() {
    compare_programs(Size::Tiny, 1000);
}

#[test]
fn small_programs_agree_with_the_model() {
    compare_programs(Size::Small, 500);
}

#[test]
fn parties_agree_with_the_model() {
    compare_programs(Size::Party, 40);
}

#[test]
fn crowds_agree_with_the_model() {
    compare_programs(Size::Crowd, 5);
}

#[test]
fn a_long_time_agrees_only_with_another_long_time() {
    assert_eq!(Seconds(1e10), Seconds(f64::INFINITY));
    for other in [1.0, f64::NAN, f64::NEG_INFINITY] {
        assert_ne!(Seconds(f64::INFINITY), Seconds(other));
        assert_ne!(Seconds(other), Seconds(1e10));
    }
}

#[test]
fn any_bytes_make_a_program_for_the_fuzzer() {
    let mut source = Dice::seeded(0);
    for length in 0..300 {
        let bytes: Vec<_> = (0..length).map(|_| source.below(256) as u8).collect();
        let program = generate::program(Dice::loaded(&bytes), Size::Small);
        report::check(&program, format_args!("input {bytes:?}"));
    }
}
