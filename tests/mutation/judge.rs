//! The tests that a mutant must fail: the generated programs that meet it, and the written ones.
#![allow(unsafe_code)]

#[path = "../model/corners/mod.rs"]
mod corners;
#[path = "../model/findings.rs"]
mod findings;
#[path = "../model/forgeries/mod.rs"]
mod forgeries;
#[path = "../model/harness/mod.rs"]
#[expect(dead_code, reason = "part of it serves only the traces")]
mod harness;
#[path = "../model/saves.rs"]
mod saves;

use harness::generate::{self, Dice, Size};
use harness::{report, settings};
use std::collections::BTreeMap;
use std::fs;

unsafe extern "C" {
    safe fn ccsched_next_mutant_met(first: usize) -> isize;
}

fn size(seed: u64) -> Size {
    match seed % 300 {
        299 => Size::Crowd,
        285.. => Size::Party,
        rest if rest % 2 == 0 => Size::Small,
        _ => Size::Tiny,
    }
}

/// The survey has the same limits on time, which shows that a sound library keeps within them.
fn run(seed: u64) {
    end_after(match size(seed) {
        Size::Crowd => 4000,
        Size::Party => 1000,
        _ => 400,
    });
    report::check(&generate::program(Dice::seeded(seed), size(seed)), seed);
}

/// Ends the process when it has used this much more processor time.
fn end_after(milliseconds: i32) {
    let time =
        |ms: i32| libc::timeval { tv_sec: (ms / 1000).into(), tv_usec: (ms % 1000 * 1000).into() };
    let timer = libc::itimerval { it_interval: time(0), it_value: time(milliseconds) };
    // SAFETY: the one pointer is to a local, and the other may be null.
    assert_eq!(unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) }, 0);
}

/// Writes a file for each mutant with the seeds of the programs that meet it.
#[test]
fn survey() {
    let mut seeds = BTreeMap::<usize, Vec<u64>>::new();
    let next = |first| usize::try_from(ccsched_next_mutant_met(first)).ok();
    let programs = settings::number("MUTATION_PROGRAMS", 20_000);
    for seed in 0..programs {
        run(seed);
        for mutant in std::iter::successors(next(0), |&last| next(last + 1)) {
            let list = seeds.entry(mutant).or_default();
            list.extend((list.len() < programs as usize / 50).then_some(seed));
        }
    }
    end_after(60_000);
    for (mutant, mut list) in seeds {
        // Most mutants fall to one of the small programs, which cost far less.
        list.sort_by_key(|&seed| size(seed) as u8);
        let list: Vec<_> = list.iter().map(u64::to_string).collect();
        fs::write(format!("seeds/{mutant}"), list.join("\n")).expect("a folder for the seeds");
    }
}

#[test]
fn generated() {
    let path = format!("seeds/{}", settings::number("CCSCHED_MUTANT", 0));
    for seed in fs::read_to_string(path).expect("a survey").lines() {
        let seed = seed.parse().expect("a seed");
        run(seed);
    }
}
