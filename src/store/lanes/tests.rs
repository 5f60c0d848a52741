//! How full the blocks are kept. No call's order shows that, so the reference model cannot.

use super::{Columns, LANES, Lane, Lanes, Slot};
use crate::store::{Heap, hash_word};

const COUNT: usize = 100 * LANES;

struct Keys;

impl Columns for Keys {
    type Id = usize;
    type Key = i32;
    type Row = ();
    const VACANT: Self = Self;
    fn get(&self, _: usize) {}
    fn set(&mut self, _: usize, (): ()) {}
}

struct Scene {
    lanes: Lanes<Keys>,
    slots: Vec<Slot>,
}

impl Scene {
    fn new(key: fn(usize) -> i32) -> Self {
        let mut scene = Self { lanes: Lanes::new(Heap::SYSTEM), slots: Vec::new() };
        (0..COUNT).for_each(|id| scene.add(key(id)));
        scene.check();
        scene
    }

    fn keeping(keep: fn(usize) -> bool) -> Self {
        let mut scene = Self::new(|_| 0);
        (0..COUNT).filter(|&id| !keep(id)).for_each(|id| scene.lanes.remove(scene.slots[id]));
        scene.check();
        scene
    }

    fn add(&mut self, key: i32) {
        let lane = Lane { id: Some(self.slots.len()), key, row: (), active: true, marked: false };
        self.lanes.reserve_one(|id, slot| self.slots[id] = slot).unwrap();
        let slot = self.lanes.insert(lane, |id, slot| self.slots[id] = slot);
        self.slots.push(slot);
    }

    fn compact(&mut self) -> bool {
        self.lanes.compact(|id, slot| self.slots[id] = slot)
    }

    fn check(&self) {
        self.lanes.check(|id| self.slots[id]);
        let order =
            self.lanes.slots().filter_map(|at| Some((self.lanes.key(at), self.lanes.id(at)?)));
        assert!(order.is_sorted());
    }
}

#[test]
fn a_few_keys_fill_their_blocks_in_any_order() {
    let blocks = |key| Scene::new(key).lanes.blocks.len;
    assert_eq!(blocks(|_| 0), 100);
    assert!(blocks(|id| (hash_word(id as u64) % 16) as i32) <= 125);
    assert!(blocks(|id| -(id as i32)) <= 101);
    assert!(blocks(|id| hash_word(id as u64) as i32) <= 202);
}

#[test]
fn sparse_blocks_merge_before_another_is_allocated() {
    let mut scene = Scene::keeping(|id| id.is_multiple_of(8));
    (0..COUNT / 4).for_each(|_| scene.add(0));
    scene.check();
    assert!(scene.lanes.blocks.pages.end() <= 102);
}

#[test]
fn compaction_closes_most_gaps_a_few_blocks_at_a_time() {
    assert!(!Scene::new(|_| 0).compact());
    let mut scene = Scene::keeping(|id| !id.is_multiple_of(4));
    let ticks = std::iter::repeat_with(|| scene.compact()).take_while(|&more| more).count();
    scene.check();
    assert!((20..120).contains(&ticks), "{ticks} ticks");
    assert_eq!(scene.lanes.blocks.len, 75 + 75 / 8 + 3);
}

#[test]
fn the_cursor_follows_its_lane_and_keeps_the_place_of_one_that_is_removed() {
    let mut scene = Scene::new(|id| 2 * id as i32);
    scene.lanes.set_cursor(scene.slots[40]);
    scene.lanes.remove(scene.slots[40]);
    (0..200).for_each(|n| scene.add(n % 90));
    scene.check();
    let cursor = scene.lanes.cursor().unwrap();
    assert_eq!((scene.lanes.key(cursor), scene.lanes.id(cursor)), (80, None));
    scene.lanes.lift_cursor();
    assert_eq!(scene.lanes.slots().count(), COUNT + 199);
}

#[test]
fn spare_blocks_are_kept_for_what_is_reserved_and_no_more() {
    let mut lanes = Scene::keeping(|_| false).lanes;
    let mut budget = 1_000;
    lanes.trim(10 * LANES, &mut budget);
    assert_eq!(budget, 1_000 - (101 - 22));
    lanes.trim(0, &mut budget);
    assert_eq!((lanes.blocks.has_spare(), lanes.blocks.pages.end()), (false, 0));
}
