//! How full the blocks are kept. No call's order shows that, so the reference model cannot.

use super::{Lanes, Pos};
use crate::host::Call;
use crate::state::UpdateColumns;
use crate::store::{Heap, Id, LANES, Lane, Owners, Spot, hash_word};

const COUNT: Id = 100 * LANES as Id;

/// Each id is its own serial.
impl Owners for Vec<Spot> {
    fn serial(&self, id: Id) -> u64 {
        id.into()
    }

    fn spot(&self, id: Id) -> Spot {
        self[id as usize]
    }

    fn set_spot(&mut self, id: Id, spot: Spot) {
        self[id as usize] = spot;
    }
}

type Scene = (Lanes<UpdateColumns>, Vec<Spot>);

fn scene(priority: fn(Id) -> i32) -> Scene {
    let (mut lanes, mut spots) = (Lanes::new(Heap::SYSTEM), Vec::new());
    for id in 0..COUNT {
        lanes.reserve_one(&mut spots).unwrap();
        let lane = Lane { id, key: priority(id), row: (Call::VACANT, 0), active: true };
        let spot = lanes.insert(lane, id.into(), &mut spots);
        spots.push(spot);
    }
    lanes.check(&spots);
    (lanes, spots)
}

fn keep_only(keep: fn(Id) -> bool) -> Scene {
    let (mut lanes, mut spots) = scene(|_| 0);
    for id in (0..COUNT).filter(|&id| !keep(id)) {
        lanes.remove(spots.spot(id), id.into(), &mut spots);
    }
    lanes.check(&spots);
    (lanes, spots)
}

#[test]
fn a_few_priorities_fill_their_blocks_in_any_order() {
    let blocks = |priority| scene(priority).0.shelves.len();
    assert_eq!(blocks(|_| 0), 100);
    assert!(blocks(|id| (hash_word(id.into()) % 16) as i32) <= 100 + 2 * 16);
    assert!(blocks(|id| -id.cast_signed()) <= 101);
}

#[test]
fn sparse_neighbours_merge_without_a_tick() {
    let (lanes, _) = keep_only(|id| id.is_multiple_of(8));
    assert!(lanes.shelves.len() <= lanes.len() / (LANES / 3));
}

#[test]
fn compaction_closes_the_gaps_a_few_blocks_at_a_time() {
    let (mut lanes, mut spots) = scene(|_| 0);
    assert!(!lanes.compact(&mut spots));
    let (mut lanes, mut spots) = keep_only(|id| !id.is_multiple_of(4));
    let mut ticks = 0;
    while lanes.compact(&mut spots) {
        lanes.check(&spots);
        ticks += 1;
    }
    assert!((15..60).contains(&ticks), "{ticks} ticks");
    assert_eq!((lanes.shelves.len(), lanes.id(Pos::START)), (75, 1));
}

#[test]
fn spare_blocks_are_kept_for_what_is_reserved_and_no_more() {
    let (mut lanes, _) = keep_only(|_| false);
    lanes.trim(0, &mut 30);
    assert_eq!(lanes.spares, 71);
    lanes.trim(10 * LANES, &mut 100);
    assert_eq!(lanes.spares, 22);
    lanes.trim(0, &mut 100);
    assert_eq!((lanes.spares, lanes.shelves.capacity(), lanes.blocks.end()), (0, 0, 0));
    lanes.reserve_total(10 * LANES).unwrap();
    assert!(lanes.spares == 22 && lanes.shelves.capacity() >= 22);
}
