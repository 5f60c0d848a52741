//! The saved bytes themselves: which depend on what, and those that a faulty tool has altered.

use crate::harness::event::Event;
use crate::harness::generate::{self, Dice, Size};
use crate::harness::program::*;
use crate::harness::{run_library, saves_of, settings, try_saved_bytes};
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

/// Plays a program with repeatable ids, and saves after each of its steps. It may roll back there
/// too. Gives all else that the game sees, and the saves.
fn play_saving(mut program: Program, rolls_back: bool) -> (Vec<Event>, Vec<Vec<u8>>) {
    // Which allocation fails depends on the memory that a scheduler has kept. So does the order in
    // which a restore retains and releases the targets.
    let is_kept = |op: &Op| !matches!(op, Op::Starve(..) | Op::Reload(_) | Op::Restore(..));
    program.rules.iter_mut().for_each(|rule| rule.ops.retain(is_kept));
    let between = if rolls_back { Op::Reload(false) } else { Op::GetClock(0) };
    let steps = program.steps.into_iter().filter(is_kept);
    program.steps = steps.flat_map(|step| [step, between, Op::Save(Flaw::None)]).collect();
    program.setup.repeats_ids = true;
    let (mut record, saves) = run_library(&program);
    record.retain(|line| !matches!(line.op, Some(Op::Reload(_) | Op::GetClock(0))));
    (record.into_iter().map(|line| line.event).collect(), saves)
}

#[test]
fn with_repeatable_ids_rollbacks_change_no_call_and_no_saved_byte() {
    let (first, rounds) = (settings::number("MODEL_SEED", 0), settings::number("MODEL_ROUNDS", 1));
    for (size, count) in [(Size::Small, 400), (Size::Party, 20)] {
        for seed in first..first + count * rounds {
            let program = generate::program(Dice::seeded(seed), size);
            if program.setup.profile == Profile::Native {
                let [steady, rolled_back] =
                    [false, true].map(|it| play_saving(program.clone(), it));
                let difference = steady.0.iter().zip(&rolled_back.0).find(|(a, b)| a != b);
                assert_eq!(difference, None, "{size:?} program {seed}");
                assert!(steady == rolled_back, "{size:?} program {seed} has saved other bytes");
            }
        }
    }
}
