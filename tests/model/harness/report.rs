//! Shrinks a failing program, and prints it with the place where the two schedulers part.

use super::game::Line;
use super::program::Program;
use super::{Outcome, compare};
use std::fmt::Write;

/// Panics with a small failing program, unless the library and the model agree on this one.
pub fn check(program: &Program, origin: impl std::fmt::Display) -> Outcome {
    let outcome = compare(program);
    if !outcome.passed() {
        // Mutation testing needs only the verdict.
        let quick = std::env::var_os("MODEL_NO_SHRINK").is_some();
        let small = if quick { program.clone() } else { shrink(program.clone()) };
        panic!("{origin} fails:\n{}", describe(&small, &compare(&small)));
    }
    outcome
}

fn shrink(mut program: Program) -> Program {
    let size = |p: &Program| p.steps.len() + p.rules.iter().map(|r| 1 + r.ops.len()).sum::<usize>();
    loop {
        let before = size(&program);
        thin(&mut program, |p| &mut p.rules);
        thin(&mut program, |p| &mut p.steps);
        for rule in 0..program.rules.len() {
            thin(&mut program, |p| &mut p.rules[rule].ops);
        }
        if size(&program) == before {
            return program;
        }
    }
}

/// Removes ever shorter runs from one list of the program, as long as it still fails.
fn thin<T>(program: &mut Program, list: impl Fn(&mut Program) -> &mut Vec<T>) {
    let mut run = list(program).len();
    while run > 0 {
        let mut end = list(program).len();
        while end > 0 {
            let start = end.saturating_sub(run);
            let mut smaller = program.clone();
            list(&mut smaller).drain(start..end);
            if !compare(&smaller).passed() {
                *program = smaller;
            }
            end = start;
        }
        run /= 2;
    }
}

fn describe(program: &Program, outcome: &Outcome) -> String {
    let mut text = format!("{:?}\n", program.setup);
    let mut print = |line: String| writeln!(text, "{line}").expect("a string takes any text");
    program.steps.iter().for_each(|step| print(format!("  {step:?}")));
    program.rules.iter().for_each(|rule| print(format!("  {rule:?}")));
    outcome.faults.iter().for_each(|fault| print(format!("fault: {fault}")));
    if let Some(at) = outcome.difference() {
        for (label, record, first, last) in [
            ("both   ", &outcome.model, at.saturating_sub(6), at),
            ("library", &outcome.library, at, at + 3),
            ("model  ", &outcome.model, at, at + 3),
        ] {
            for line in record.iter().take(last).skip(first) {
                print(format!("{label} {}", show(line)));
            }
        }
    }
    text
}

fn show(line: &Line) -> String {
    let op = line.op.map(|op| format!("{op:?}: ")).unwrap_or_default();
    let name = line.name.map(|name| format!("{name:?}: ")).unwrap_or_default();
    format!("{}{op}{name}{:?}", "  ".repeat(line.depth), line.event)
}
