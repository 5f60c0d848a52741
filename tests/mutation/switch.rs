//! The switch that planted code asks. `CCSCHED_MUTANT` names the one mutant that is on, and
//! `CCSCHED_MET` a file that gets a line for each mutant that the process meets.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

const MAX_MUTANTS: usize = 1 << 12;

static CHOSEN: LazyLock<Option<usize>> =
    LazyLock::new(|| std::env::var("CCSCHED_MUTANT").ok().map(|id| id.parse().expect("a number")));

static LOG: LazyLock<Option<File>> = LazyLock::new(|| {
    let path = std::env::var_os("CCSCHED_MET")?;
    Some(File::options().append(true).open(path).expect("a file for the mutants that are met"))
});

/// The mutants that would have made a difference where they stand, had they been on.
static MET: [AtomicBool; MAX_MUTANTS] = [const { AtomicBool::new(false) }; MAX_MUTANTS];

#[inline(never)]
pub fn is_on(id: usize) -> bool {
    if !MET[id].load(Ordering::Relaxed) {
        meet(id);
    }
    *CHOSEN == Some(id)
}

#[cold]
fn meet(id: usize) {
    MET[id].store(true, Ordering::Relaxed);
    if let Some(mut log) = LOG.as_ref() {
        log.write_all(format!("{id}\n").as_bytes()).expect("room in the file");
    }
}

pub fn either<T: PartialEq>(id: usize, right: T, wrong: T) -> T {
    if right != wrong && is_on(id) { wrong } else { right }
}

/// Gives the first mutant from `first` on that has been met since it was last given, or else -1.
#[unsafe(no_mangle)]
pub extern "C" fn ccsched_next_mutant_met(first: usize) -> isize {
    (first..MAX_MUTANTS).find(|&id| MET[id].load(Ordering::Relaxed)).map_or(-1, |id| {
        MET[id].store(false, Ordering::Relaxed);
        id as isize
    })
}
