//! How full the blocks are kept. No call's order shows that, so the reference model cannot.

use super::{Lanes, Pos};
use crate::host::Call;
use crate::state::UpdateColumns;
use crate::store::{Heap, Id, LANES, Lane, hash_word};

const COUNT: Id = 100 * LANES as Id;

fn scene(priority: fn(Id) -> i32) -> Lanes<UpdateColumns> {
    let mut lanes = Lanes::new(Heap::SYSTEM);
    for id in 0..COUNT {
        lanes.reserve_one().unwrap();
        let lane = Lane { id, key: priority(id), row: (Call::VACANT, 0), active: true };
        lanes.insert(lane, id.into(), u64::from);
    }
    lanes.check(u64::from);
    lanes
}

fn keep_only(lanes: &mut Lanes<UpdateColumns>, keep: fn(Id) -> bool) {
    for id in (0..COUNT).filter(|&id| !keep(id)) {
        lanes.remove(lanes.find(id, 0, id.into()));
    }
}

#[test]
fn a_few_priorities_fill_their_blocks_in_any_order() {
    assert_eq!(scene(|_| 0).shelves.len(), 100);
    assert!(scene(|id| (hash_word(id.into()) % 16) as i32).shelves.len() <= 100 + 2 * 16);
    assert!(scene(|id| -id.cast_signed()).shelves.len() <= 101);
}

#[test]
fn sparse_neighbours_merge_without_a_tick() {
    let mut lanes = scene(|_| 0);
    keep_only(&mut lanes, |id| id.is_multiple_of(8));
    assert!(lanes.shelves.len() <= lanes.len() / (LANES / 3));
}

#[test]
fn compaction_closes_the_gaps_a_few_blocks_at_a_time() {
    let mut lanes = scene(|_| 0);
    assert!(!lanes.compact(u64::from));
    keep_only(&mut lanes, |id| !id.is_multiple_of(4));
    let mut ticks = 0;
    while lanes.compact(u64::from) {
        lanes.check(u64::from);
        ticks += 1;
    }
    assert!((15..60).contains(&ticks), "{ticks} ticks");
    assert_eq!((lanes.shelves.len(), lanes.id(Pos::START)), (75, 1));
}

#[test]
fn spare_blocks_are_kept_for_what_is_reserved_and_no_more() {
    let mut lanes = scene(|_| 0);
    keep_only(&mut lanes, |_| false);
    lanes.trim(10 * LANES);
    assert_eq!(lanes.spares, 22);
    lanes.trim(0);
    assert_eq!((lanes.spares, lanes.shelves.capacity()), (0, 0));
    lanes.reserve_total(10 * LANES).unwrap();
    assert!(lanes.spares == 22 && lanes.shelves.capacity() >= 22);
}
