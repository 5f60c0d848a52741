//! Entries and timings as lines of text.

use super::describe::each_entry;
use super::{Description, Line, Name, visit_entries, visit_timings};
use crate::driver::Turn;
use crate::state::{ENDLESS, Kind};
use std::fmt;

type Cell = super::text::Text<32>;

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
            Kind::Timer | Kind::Script if value.abs() >= 1e9 => {
                Cell::of(format_args!("{value:.3e} s"))
            }
            Kind::Timer | Kind::Script => Cell::of(format_args!("{value:.3} s")),
            _ => Cell::of(format_args!("-")),
        }
    }
}

/// As it stands in a sentence: `timer "blink" of Player 0x1234`.
impl fmt::Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = if self.name.is_empty() { "" } else { "\"" };
        write!(out, "{} {quote}{}{quote}", self.kind.word(), self.title())?;
        match self.target.addr() {
            0 => Ok(()),
            address if self.target_name.is_empty() => write!(out, " of {address:#x}"),
            address => write!(out, " of {} {address:#x}", self.target_name),
        }
    }
}

fn entry_row(cells: [&dyn fmt::Display; 9]) -> Line {
    let [target, class, kind, name, priority, interval, remaining, left, paused] = cells;
    Line::of(format_args!(
        "{target:<16} {class:<20} {kind:<6} {name:<20} {priority:>11} {interval:>12} {remaining:>12} {left:>10} {paused}"
    ))
}

fn entry_line(about: &Description) -> Line {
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
        &name_or_address(&Name::default(), about.target.addr()),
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

pub fn print_entries(turn: &mut Turn, mut print: impl FnMut(&Line)) {
    let head = entry_row([
        &"target",
        &"target name",
        &"kind",
        &"name",
        &"priority",
        &"interval",
        &"remaining",
        &"calls left",
        &"paused",
    ]);
    turn.host(|| print(&head));
    if turn.alive().is_ok() {
        visit_entries(turn, |about| print(&entry_line(about)));
    }
}

fn timing_row(cells: [&dyn fmt::Display; 7]) -> Line {
    let [total, worst, mean, calls, kind, class, name] = cells;
    Line::of(format_args!(
        "{total:>12} {worst:>10} {mean:>10} {calls:>10} {kind:<6} {class:<20} {name}"
    ))
}

pub fn print_timings(turn: &mut Turn, mut print: impl FnMut(&Line)) {
    let head = timing_row([
        &"total ms",
        &"worst ms",
        &"mean ms",
        &"calls",
        &"kind",
        &"target name",
        &"name",
    ]);
    turn.host(|| print(&head));
    if turn.alive().is_err() {
        return;
    }
    let millis = |seconds: f64| Cell::of(format_args!("{:.3}", seconds * 1e3));
    visit_timings(turn, |row| {
        let total = row.total.as_secs_f64();
        print(&timing_row([
            &millis(total),
            &millis(row.worst.as_secs_f64()),
            &millis(total / row.calls as f64),
            &row.calls,
            &row.key.kind.word(),
            &name_or_address(&row.key.target_name, 0),
            &name_or_address(&row.key.name, row.key.function),
        ]));
    });
    let unrecorded = turn.core().diagnostics.timings.unrecorded;
    if unrecorded > 0 && turn.alive().is_ok() {
        turn.host(|| {
            print(&Line::of(format_args!("{unrecorded} more calls found no room for a row")))
        });
    }
}

/// At destruction, logs what was never unscheduled, if the host asked for that.
pub fn report_leftovers(turn: &mut Turn) {
    if turn.core().diagnostics.switches.leftovers {
        each_entry(turn, &mut |turn, about| {
            turn.warn(&Line::of(format_args!("never unscheduled: {about}")))
        });
    }
}
