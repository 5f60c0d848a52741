//! Makes a cargo test of each C and C++ test, so that a failure or a crash names it, and
//! `cargo test NAME` runs it alone. A test crate that uses this sets `harness = false`.

use std::collections::HashMap;
use std::fs;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};

use super::{ffi_tests, out_dir, run, try_make, try_run};

/// Runs the tests that `ffi-tests/Makefile` has in these groups, such as `c-api`.
pub fn main(groups: &[&str]) -> ExitCode {
    let arguments = Arguments::from_args();
    let listed = try_make(&["list"]).unwrap_or_else(|error| panic!("{error}"));
    let in_groups =
        |name: &&str| name.split_once('/').is_some_and(|(group, _)| groups.contains(&group));
    let names: Vec<&str> = listed.lines().filter(in_groups).collect();
    assert!(!names.is_empty(), "ffi-tests has no tests in {groups:?}");

    let mut programs = build(&names);
    let trials = names.iter().flat_map(|&name| match programs.remove(name) {
        Some(program) => program.trials(name),
        // It has a recipe of its own, or it did not build; make will say why.
        None => vec![through_make(name)],
    });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

struct Program {
    sources: String,
    command: String,
}

/// Builds the programs among `names` side by side, and returns those that were built.
fn build(names: &[&str]) -> HashMap<String, Program> {
    let goals: Vec<String> = names.iter().map(|name| format!("describe/{name}")).collect();
    let (Ok(printed) | Err(printed)) =
        try_make(&goals.iter().map(String::as_str).collect::<Vec<_>>());
    let parse = |line: &str| {
        let mut fields = line.splitn(3, '\t').map(str::to_owned);
        Some((fields.next()?, Program { sources: fields.next()?, command: fields.next()? }))
    };
    printed.lines().filter_map(parse).collect()
}

impl Program {
    /// One trial for each `TEST` in the program, or else one for the whole of it.
    fn trials(&self, name: &str) -> Vec<Trial> {
        if !self.has_check_main() {
            return vec![trial(name.to_owned(), self.shell())];
        }
        let tests = run(Command::new(out_dir().join(name)).env("CHECK_LIST", "1"));
        let alone = |test| {
            let mut shell = self.shell();
            shell.env("CHECK_ONLY", test);
            trial(format!("{name}::{test}"), shell)
        };
        tests.lines().map(alone).collect()
    }

    fn has_check_main(&self) -> bool {
        self.sources.split_whitespace().any(|source| {
            let text = fs::read_to_string(ffi_tests().join(source)).unwrap();
            text.lines().any(|line| line == "CHECK_MAIN")
        })
    }

    fn shell(&self) -> Command {
        let mut shell = Command::new("sh");
        shell.current_dir(ffi_tests()).args(["-c", &self.command]);
        shell
    }
}

fn trial(name: String, mut command: Command) -> Trial {
    Trial::test(name, move || report(try_run(&mut command)))
}

fn through_make(name: &str) -> Trial {
    let goal = format!("run/{name}");
    Trial::test(name, move || report(try_make(&[&goal])))
}

/// Shows what a test says it has left out or reduced, even when it passes.
fn report(outcome: Result<String, String>) -> Result<(), Failed> {
    for line in outcome?.lines() {
        if line.starts_with("LEFT OUT") || line.starts_with("REDUCED") {
            eprintln!("{line}");
        }
    }
    Ok(())
}
