//! Each check of the reader of saved state, with a value on either side of it. The message shows
//! that it is this check which refuses, and not a later one.

mod save;

use crate::harness::strangers::{schedule_while_restoring, try_restoring};
use ccsched::{CCSCHED_MAX_CALLS_PER_TICK, CCSCHED_MAX_ENTRIES, CCSCHED_OK};
use save::*;
use std::ops::RangeInclusive;

const BAD_HEADER: &str = "its header is out of range";
const BAD_CLOCK: &str = "a clock is out of range";
const BAD_ENTRY: &str = "an entry is out of range";
const BAD_HANDLE: &str = "a handle is out of range";
const CLASH: &str = "two entries clash";
const MOST_CALLS: i64 = CCSCHED_MAX_CALLS_PER_TICK as i64;
const ENDLESS: i64 = u32::MAX as i64;

fn save(records: &[Record]) -> Vec<u8> {
    sealed(&counting(header(), records), records)
}

/// These entries on the default clock.
fn entries(records: &[Record]) -> Vec<u8> {
    save(&[&[clock(0)], records].concat())
}

#[track_caller]
fn accepted(bytes: &[u8]) {
    assert_eq!(try_restoring(bytes).err(), None);
}

#[track_caller]
fn refused(bytes: &[u8], why: &str) {
    let message = try_restoring(bytes).expect_err("a refusal");
    assert!(message.contains(why), "{message:?} lacks {why:?}");
}

/// The two ends of the range are accepted, and the values just beyond them are refused.
#[track_caller]
fn bounded(range: RangeInclusive<i64>, why: &str, forge: impl Fn(i64) -> Vec<u8>) {
    let (least, most) = range.into_inner();
    accepted(&forge(least));
    accepted(&forge(most));
    refused(&forge(least - 1), why);
    refused(&forge(most + 1), why);
}

#[test]
fn the_envelope_must_have_a_version_and_the_right_length() {
    let mut bytes = entries(&[]);
    refused(&[&bytes[..], &[0]].concat(), "it is longer than it says");
    bytes[8] = 0;
    refused(&bytes, "it does not come from ccsched_save");
}

#[test]
fn the_header_is_checked() {
    let forge = |field, value| sealed(&header().with("clocks", 1).with(field, value), &[clock(0)]);
    bounded(1..=bits(f64::INFINITY), BAD_HEADER, |value| forge("max_dt", value));
    bounded(1..=(1 << 55) - 1, BAD_HEADER, |value| forge("next_serial", value));
    bounded(1..=(1 << 40) - 1, BAD_CLOCK, |value| forge("next_clock_serial", value));
    // The bytes of the one clock would be enough for two entries.
    refused(&forge("updates", 2), "it is cut off");
    refused(&forge("updates", 3), BAD_HEADER);
    refused(&save(&[]), "it has no clock");
}

#[test]
fn each_field_of_a_clock_is_checked() {
    for (field, range) in [
        ("paused", 0..=1),
        ("time", 0..=NEVER - 1),
        ("ticks", 0..=NEVER / 2),
        ("step", 1..=NEVER - 1),
        ("tolerance", 0..=NEVER),
        ("gathered", -NEVER / 2..=NEVER + NEVER / 2 - 1),
        ("simulated", 0..=NEVER - 1),
        ("max_steps", 1..=MOST_CALLS),
        ("clock_max_dt", 1..=bits(f64::INFINITY)),
        ("owes_step", 0..=1),
    ] {
        bounded(range, BAD_CLOCK, |value| save(&[clock(0).with(field, value)]));
    }
    refused(&save(&[clock(0).with("scale", bits(f64::INFINITY))]), BAD_CLOCK);
}

#[test]
fn a_count_that_is_forged_to_be_at_its_limit_does_not_change_the_calls() {
    let calls = |next_serial, ticks| {
        let timers = (1..=8).map(|serial| timer(serial).with("target_id", serial));
        let records: Vec<_> = [clock(0).with("ticks", ticks)].into_iter().chain(timers).collect();
        let header = counting(header().with("next_serial", next_serial), &records);
        try_restoring(&sealed(&header, &records)).unwrap()
    };
    assert!(calls(100, NOW).len() > 8);
    assert_eq!(calls((1 << 55) - 1, NOW), calls(100, NOW));
    assert_eq!(calls(100, NEVER / 2), calls(100, NOW));
}

#[test]
fn a_child_clock_must_fit_its_parents_reading() {
    let child = |field, value| save(&[clock(0), clock(1).with("parent", 1).with(field, value)]);
    bounded(0..=NOW, BAD_CLOCK, |value| child("parent_time", value));
    bounded(0..=NOW, BAD_CLOCK, |value| child("parent_ticks", value));
    bounded(0..=NEVER - 1, BAD_CLOCK, |value| child("time", value));
}

#[test]
fn the_clocks_must_make_a_tree_that_begins_with_the_default_one() {
    for clocks in [
        &[clock(1)][..],
        &[clock(0).with("clock_serial", 1)],
        &[clock(0), clock(0)],
        &[clock(0).with("parent", 1)],
        &[clock(0), clock(1), clock(1)],
        &[clock(0), clock(1).with("parent", place(2))],
    ] {
        refused(&save(clocks), BAD_CLOCK);
    }
    let with_serial = |serial| save(&[clock(0), clock(1).with("clock_serial", serial)]);
    bounded(1..=299_999, BAD_CLOCK, with_serial);

    let mut line = vec![clock(0), clock(1)];
    line.extend((2..=33).map(|serial| clock(serial).with("parent", place(serial - 1))));
    accepted(&save(&line[..33]));
    refused(&save(&line), BAD_CLOCK);
}

#[test]
fn a_save_may_not_have_more_clocks_than_the_limit() {
    let most = i64::from(ccsched::CCSCHED_MAX_CLOCKS);
    refused(&save(&(0..=most).map(clock).collect::<Vec<_>>()), BAD_CLOCK);
}

#[test]
fn what_every_entry_begins_with_is_checked() {
    let forge = |field, value| entries(&[update(1).with(field, value)]);
    bounded(1..=99, BAD_HANDLE, |value| forge("serial", value));
    bounded(0..=(1 << 30) - 1, BAD_HANDLE, |value| forge("tag", value));
    for flags in 0..=32_i64 {
        let names = (flags & 24).count_ones() as usize;
        let bytes = entries(&[named(update(1).with("flags", flags), names)]);
        // Only a target can be paused as a target, or have a target's name.
        if flags == 32 || flags & 4 == 0 && flags & 18 != 0 {
            refused(&bytes, BAD_ENTRY);
        } else {
            accepted(&bytes);
        }
    }
    // The hook does not know this target, and it is asked once the index has been accepted.
    let at = |index| entries(&[update(1).with("target_id", -1).with("index", index)]);
    let end = i64::from(CCSCHED_MAX_ENTRIES) + 1024;
    refused(&at(end - 1), "the hook does not know");
    refused(&at(end), BAD_HANDLE);
}

#[test]
fn the_kind_of_an_entry_must_suit_the_rest_of_it() {
    let owner = || update(1).with("kind", 4);
    accepted(&entries(&[owner(), timer(2), keyed(3, 7).with("target_id", 2), script(4, 1)]));
    for entry in [
        update(1).with("kind", 2),
        owner().with("flags", 5),
        timer(1).with("kind", 0),
        keyed(1, 7).with("kind", 3),
        keyed(1, 7).with("flags", 0),
        script(1, 1).with("kind", 2),
        script(1, 1).with("flags", 4),
        script(1, 0),
    ] {
        refused(&entries(&[entry]), BAD_ENTRY);
    }
}

#[test]
fn each_field_of_a_timer_is_checked() {
    let (delayed, paused) = (timer(1).with("phase", 1), timer(1).with("phase", 1).with("flags", 5));
    for (timer, field, range) in [
        (timer(1), "calls_left", 1..=5),
        (timer(1), "interval", 0..=NEVER),
        (timer(1).with("counts", 1), "interval", 1..=NEVER),
        (timer(1), "delay", 0..=NEVER),
        (timer(1), "last", 0..=NOW),
        (timer(1), "deadline", 0..=NOW + (1 << 30)),
        (delayed, "deadline", 0..=NOW + NEVER),
        (paused.clone(), "deadline", -NOW..=NEVER),
        (paused.clone(), "last", -NOW..=0),
    ] {
        bounded(range, BAD_ENTRY, |value| entries(&[timer.clone().with(field, value)]));
    }
    for field in ["deadline", "last"] {
        refused(&entries(&[paused.clone().with(field, i64::MAX)]), BAD_ENTRY);
    }
    accepted(&entries(&[timer(1).with("missed", MOST_CALLS)]));
    refused(&entries(&[timer(1).with("missed", MOST_CALLS + 1)]), BAD_ENTRY);
    refused(&entries(&[timer(1).with("calls", ENDLESS)]), BAD_ENTRY);
}

#[test]
fn a_burst_whose_deadline_is_before_its_last_call_gets_no_negative_dt() {
    let burst = timer(1).with("missed", 3).with("deadline", 0).with("last", NOW);
    let calls = try_restoring(&entries(&[burst])).expect("a sound state");
    assert_eq!(calls[0], (1, 0_f32.to_bits()));
}

#[test]
fn the_entries_of_one_target_must_agree() {
    let paused = |entry: Record| entry.with("flags", 6);
    for records in [
        &[update(1), update(2)][..],
        &[update(1), paused(update(2).with("kind", 1))],
        &[update(1), paused(timer(2))],
        &[timer(2), paused(timer(1))],
        &[timer(1), timer(2)],
        &[timer(2), timer(1).with("serial", 2)],
        &[timer(3), timer(2).with("target_id", 2), timer(1)],
        &[script(1, 7), script(2, 7)],
    ] {
        refused(&entries(records), CLASH);
    }
    for count in [2, 8, 9] {
        let mut timers: Vec<_> = (1..=count).rev().map(|serial| keyed(serial, serial)).collect();
        accepted(&entries(&timers));
        timers[0] = keyed(count, 1);
        refused(&entries(&timers), CLASH);
    }
}

#[test]
fn only_version_1_ends_with_names() {
    for field in ["is_timer", "is_target"] {
        bounded(0..=1, BAD_ENTRY, |value| {
            sealed_as_version_1(&[clock(0), update(1), timer(1), name().with(field, value)])
        });
    }
    refused(&entries(&[update(1), name()]), "it goes on behind its last entry");
}

#[test]
fn version_1_makes_the_same_calls_as_version_2() {
    // The older clock has the higher place, and version 1 tells their ages only through their ids.
    let older = clock(1).with("id", 1 << 24 | place(3));
    let stepped = |serial, clock| {
        update(serial).with("kind", 1).with("target_id", serial).with("clock", clock)
    };
    let (first, second) = (stepped(4, place(2)), stepped(5, place(3)));
    let records = [clock(0), clock(2), older, first, second, keyed(2, 7), script(1, 9)];
    let calls = try_restoring(&save(&records)).unwrap();
    assert!(calls.len() > 4);
    assert_eq!(try_restoring(&sealed_as_version_1(&records)), Ok(calls));
}

#[test]
fn the_serials_that_a_restore_skips_do_not_count_as_entries_that_were_added() {
    let bytes = sealed(&header().with("clocks", 1).with("next_serial", 1 << 40), &[clock(0)]);
    assert_eq!(schedule_while_restoring(&bytes), Some(CCSCHED_OK));
}
