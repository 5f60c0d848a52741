//! Entries and timings as lines of text.

use super::{Code, Row};
use crate::handle::Kind;
use crate::host::pointer_to;
use crate::registry::Description;
use crate::spec::ENDLESS;
use crate::text::{Line, Name, Text};
use std::fmt;
use std::time::Duration;

type Cell = Text<32>;

/// A table of timings has so many of the greatest rows, and up to so many more that had slow calls.
const TOP_ROWS: usize = 20;

/// Milliseconds, with three decimals.
pub struct Millis(pub Duration);

impl fmt::Display for Millis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(Cell::of(format_args!("{:.3}", self.0.as_secs_f64() * 1e3)).as_str())
    }
}

impl Kind {
    fn word(self) -> &'static str {
        match self {
            Self::Update => "update",
            Self::FixedUpdate => "fixed",
            Self::Timer => "timer",
            Self::Script => "script",
            Self::Owner => "owner",
            Self::Post => "post",
        }
    }
}

/// A name if there is one, or else an address.
fn name_or_address(name: &Name, address: usize) -> Name {
    match address {
        _ if !name.is_empty() => *name,
        0 => Name::of(format_args!("-")),
        _ => Name::of(format_args!("{address:#x}")),
    }
}

impl Description {
    fn title(&self) -> Name {
        match self.kind {
            Kind::Script if self.name.is_empty() => Name::of(format_args!("#{}", self.script_id)),
            _ => name_or_address(&self.name, self.code),
        }
    }

    fn time(&self, value: f64) -> Cell {
        match self.kind {
            Kind::Timer | Kind::Script if self.timing.counts_ticks => {
                Cell::of(format_args!("{value} ticks"))
            }
            Kind::Timer | Kind::Script if value.abs() < 1e9 => {
                Cell::of(format_args!("{value:.3} s"))
            }
            Kind::Timer | Kind::Script => Cell::of(format_args!("{value:.3e} s")),
            _ => Cell::of(format_args!("-")),
        }
    }
}

/// As it stands in a sentence: `timer "blink" of Player 0x1234`.
impl fmt::Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = if self.name.is_empty() { "" } else { "\"" };
        write!(out, "{} {quote}{}{quote}", self.kind.word(), self.title())?;
        match pointer_to(self.target).addr() {
            0 => Ok(()),
            address if self.target_name.is_empty() => write!(out, " of {address:#x}"),
            address => write!(out, " of {} {address:#x}", self.target_name),
        }
    }
}

impl Code {
    fn word(&self) -> &'static str {
        self.kind.map_or("action", Kind::word)
    }
}

/// As it stands in a sentence: `timer "blink" of Player`.
impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = if self.name.is_empty() { "" } else { "\"" };
        let of = if self.target_name.is_empty() { "" } else { " of " };
        let name = name_or_address(&self.name, self.function);
        write!(out, "{} {quote}{name}{quote}{of}{}", self.word(), self.target_name)
    }
}

fn entry_row(cells: [&dyn fmt::Display; 9]) -> Line {
    let [target, class, kind, name, priority, interval, remaining, left, paused] = cells;
    Line::of(format_args!(
        "{target:<16} {class:<20} {kind:<6} {name:<20} {priority:>11} {interval:>12} {remaining:>12} {left:>10} {paused}"
    ))
}

pub fn entry_line(about: &Description) -> Line {
    let dash = Cell::of(format_args!("-"));
    let is_update = matches!(about.kind, Kind::Update | Kind::FixedUpdate);
    let left = match about.timing.calls_left {
        ENDLESS => Cell::of(format_args!("forever")),
        _ if about.kind == Kind::Owner => dash,
        left => Cell::of(format_args!("{left}")),
    };
    let reasons =
        [(about.paused, "entry"), (about.target_paused, "target"), (about.clock_paused, "clock")];
    let paused =
        reasons.iter().filter(|reason| reason.0).fold(None, |so_far: Option<Cell>, (_, word)| {
            Some(so_far.map_or(Cell::of(format_args!("{word}")), |so_far| {
                Cell::of(format_args!("{so_far},{word}"))
            }))
        });
    entry_row([
        &name_or_address(&Name::default(), pointer_to(about.target).addr()),
        &name_or_address(&about.target_name, 0),
        &about.kind.word(),
        &about.title(),
        &if is_update { Cell::of(format_args!("{}", about.priority)) } else { dash },
        &about.time(about.timing.interval),
        &about.time(about.timing.remaining),
        &left,
        &paused.unwrap_or(Cell::of(format_args!("no"))),
    ])
}

pub fn entries_head() -> Line {
    entry_row([
        &"target",
        &"target name",
        &"kind",
        &"name",
        &"priority",
        &"interval",
        &"remaining",
        &"calls left",
        &"paused",
    ])
}

fn timing_row(cells: [&dyn fmt::Display; 7]) -> Line {
    let [total, worst, mean, calls, kind, class, name] = cells;
    Line::of(format_args!(
        "{total:>12} {worst:>10} {mean:>10} {calls:>10} {kind:<6} {class:<20} {name}"
    ))
}

/// Turns rows into lines, greatest total first, and sums those that it leaves out.
#[derive(Default)]
pub struct TimingsTable {
    shown: usize,
    other_rows: usize,
    other_calls: u64,
    other_total: Duration,
}

impl TimingsTable {
    pub fn head() -> Line {
        timing_row([
            &"total ms",
            &"worst ms",
            &"mean ms",
            &"calls",
            &"kind",
            &"target name",
            &"name",
        ])
    }

    pub fn line(&mut self, row: &Row) -> Option<Line> {
        if self.shown >= if row.slow.logged_at.is_some() { 2 * TOP_ROWS } else { TOP_ROWS } {
            self.other_rows += 1;
            self.other_calls += row.calls;
            self.other_total = self.other_total.saturating_add(row.total);
            return None;
        }
        self.shown += 1;
        let name = name_or_address(&row.sample.name, row.sample.function);
        Some(timing_row([
            &Millis(row.total),
            &Millis(row.worst),
            &Millis(Duration::from_nanos((row.total.as_nanos() / u128::from(row.calls)) as u64)),
            &row.calls,
            &row.sample.word(),
            &name_or_address(&row.sample.target_name, 0),
            &format_args!("{name}{}", if row.has_other_names { " and others" } else { "" }),
        ]))
    }

    pub fn last_lines(&self, unrecorded: u64) -> impl Iterator<Item = Line> {
        let (total, calls, rows) = (Millis(self.other_total), self.other_calls, self.other_rows);
        let rest = (rows > 0).then(|| {
            timing_row([&total, &"-", &"-", &calls, &"-", &"-", &format_args!("{rows} more rows")])
        });
        let lost = Line::of(format_args!("{unrecorded} more calls found no room for a row"));
        rest.into_iter().chain((unrecorded > 0).then_some(lost))
    }
}
