//! Saved bytes that are written field by field, as docs/saved-state.md describes them.

/// The name of each field of a record, its length in bytes, and a value that the reader accepts.
type Layout = &'static [(&'static str, usize, i64)];

pub const NEVER: i64 = 1 << 62;
/// The time and the count of ticks of each clock.
pub const NOW: i64 = 1000;

const HEADER: Layout = &[
    ("max_dt", 8, bits(f64::INFINITY)),
    ("next_serial", 8, 100),
    ("next_clock_serial", 8, 300_000),
    ("next_script_id", 4, 1),
    ("clocks", 4, 0),
    ("updates", 4, 0),
    ("timers", 4, 0),
];
const CLOCK: Layout = &[
    ("id", 8, 0),
    ("parent", 4, 0),
    ("paused", 4, 0),
    ("scale", 8, bits(1.0)),
    ("time", 8, NOW),
    ("ticks", 8, NOW),
    ("parent_time", 8, 0),
    ("parent_ticks", 8, 0),
    ("step", 8, 1 << 30),
    ("tolerance", 8, 0),
    ("gathered", 8, 0),
    ("simulated", 8, 0),
    ("max_steps", 4, 8),
    ("clock_serial", 8, 0),
    ("clock_max_dt", 8, bits(f64::INFINITY)),
    ("owes_step", 1, 0),
];
const ENTRY: Layout = &[
    ("serial", 8, 0),
    ("index", 4, 0),
    ("clock", 4, 1),
    ("kind", 1, 0),
    ("flags", 1, 4),
    ("target_id", 8, 1),
    ("callback_id", 8, 0),
    ("context_id", 8, 0),
    ("tag", 4, 7),
];
const UPDATE: Layout = &[("priority", 4, 0)];
const TIMER: Layout = &[
    ("selector", 1, 4),
    ("phase", 1, 3),
    ("counts", 1, 0),
    ("deadline", 8, NOW),
    ("last", 8, 0),
    ("interval", 8, 1 << 30),
    ("delay", 8, 0),
    ("calls", 4, 5),
    ("missed", 4, 0),
    ("calls_left", 4, 5),
];
/// A key or a script id of four bytes.
const TEXT: Layout = &[("length", 4, 4), ("text", 4, 0)];
const NAME: Layout = &[("index", 4, 32), ("is_timer", 1, 0), ("is_target", 1, 0)];
const NEW_IN_VERSION_2: [&str; 4] = ["clock_serial", "clock_max_dt", "owes_step", "tag"];

pub const fn bits(value: f64) -> i64 {
    value.to_bits().cast_signed()
}

#[derive(Clone, Debug)]
pub struct Record(Vec<(&'static str, usize, i64)>);

impl Record {
    pub fn with(mut self, name: &str, value: i64) -> Self {
        self.0.iter_mut().find(|field| field.0 == name).expect("such a field").2 = value;
        self
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|field| field.0 == name)
    }
}

pub fn header() -> Record {
    Record(HEADER.into())
}

/// The clock with this serial, which is 0 for the default one.
pub fn clock(serial: i64) -> Record {
    let id = if serial == 0 { 0 } else { serial << 24 | place(serial) };
    Record(CLOCK.into()).with("id", id).with("clock_serial", serial)
}

/// The place of the clock with this serial, or the index of such an entry.
pub fn place(serial: i64) -> i64 {
    31 + serial
}

fn entry(serial: i64, rest: &[Layout]) -> Record {
    Record([ENTRY, &rest.concat()].concat()).with("serial", serial).with("index", place(serial))
}

pub fn update(serial: i64) -> Record {
    entry(serial, &[UPDATE])
}

pub fn timer(serial: i64) -> Record {
    entry(serial, &[TIMER]).with("kind", 2)
}

pub fn keyed(serial: i64, key: i64) -> Record {
    entry(serial, &[TIMER, TEXT]).with("kind", 2).with("selector", 2).with("text", key)
}

pub fn script(serial: i64, id: i64) -> Record {
    keyed(serial, id).with("kind", 3).with("selector", 3).with("flags", 0)
}

/// The entry with so many names behind it.
pub fn named(entry: Record, names: usize) -> Record {
    Record([entry.0, TEXT.repeat(names)].concat())
}

/// In version 1: the name of the update with the serial 1.
pub fn name() -> Record {
    Record([NAME, TEXT].concat())
}

/// Gives the header the counts of these records.
pub fn counting(header: Record, records: &[Record]) -> Record {
    let count = |field| records.iter().filter(|record| record.has(field)).count() as i64;
    let counts = [("clocks", "step"), ("updates", "priority"), ("timers", "phase")];
    counts.into_iter().fold(header, |header, (name, field)| header.with(name, count(field)))
}

/// Writes the records behind an envelope with the right length and checksum.
pub fn sealed(header: &Record, records: &[Record]) -> Vec<u8> {
    let mut bytes = vec![0; 28];
    for &(_, length, value) in [header].into_iter().chain(records).flat_map(|record| &record.0) {
        bytes.extend(&value.to_le_bytes()[..length]);
    }
    ccsched::testing::reseal(&mut bytes);
    bytes
}

/// As `sealed`, with only the fields that version 1 has.
pub fn sealed_as_version_1(records: &[Record]) -> Vec<u8> {
    let mut records = records.to_vec();
    for record in &mut records {
        record.0.retain(|field| !NEW_IN_VERSION_2.contains(&field.0));
    }
    let mut bytes = sealed(&counting(header(), &records), &records);
    bytes[8] = 1;
    bytes
}
