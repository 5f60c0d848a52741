//! Saved bytes that have been altered and given a right checksum, as by a faulty tool.

use crate::harness::program::*;
use crate::harness::{saves_of, try_saved_bytes};
use ccsched::{CCSCHED_FLAG_COUNT_TICKS, CCSCHED_FLAG_FIXED_STEP, CCSCHED_FLAG_PAUSED};

/// A save with each kind of clock and of entry.
fn save() -> Vec<u8> {
    let timer = |target, selector, flags, clock| {
        Op::Timer(Timer {
            target,
            selector,
            interval: 2.0,
            repeat: 9,
            flags,
            clock,
            ..Timer::default()
        })
    };
    let steps = vec![
        Op::CreateClock,
        Op::CreateChildClock(1),
        Op::Scale(2, 0.3),
        Op::Update(Update { target: 1, ..Update::default() }),
        Op::Owner(2),
        timer(1, Selector::Key(0), 0, 2),
        timer(1, Selector::Member(0), CCSCHED_FLAG_FIXED_STEP, 1),
        timer(2, Selector::Function(1), CCSCHED_FLAG_PAUSED, 0),
        timer(0, Selector::Anonymous, CCSCHED_FLAG_COUNT_TICKS, 0),
        Op::Script(Script::default()),
        Op::Tick(0.11),
        Op::Save(Flaw::None),
    ];
    saves_of(&Program { steps, ..Program::default() }).pop().expect("a save")
}

#[test]
fn no_altered_byte_does_harm() {
    let (save, mut accepted, mut refused) = (save(), 0, 0);
    assert!(try_saved_bytes(&save));
    for (place, &old) in save.iter().enumerate() {
        for new in [0, old ^ 1, old ^ 2, 0x7f, 0xff].into_iter().filter(|&new| new != old) {
            let mut bytes = save.clone();
            bytes[place] = new;
            *if try_saved_bytes(&bytes) { &mut accepted } else { &mut refused } += 1;
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted and {refused} refused");
}

#[test]
fn a_save_that_lacks_an_entry_or_is_padded_is_refused() {
    let save = save();
    for length in (0..save.len() + 100).filter(|&length| length != save.len()) {
        let mut bytes = save.clone();
        bytes.resize(length, 0);
        assert!(!try_saved_bytes(&bytes), "{length} bytes");
    }
}
