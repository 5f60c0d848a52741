//! Mutation testing with one build. docs/testing.md describes it.
//!
//! usage: mutate FOLDER FILE...
//!
//! Run it from the top of the repository. It copies the repository into the folder, plants the
//! mutants of the files there, and prints what becomes of each. It fails unless the survivors are
//! just those that `survivors.txt` lists for these files.

mod copy;
mod plant;
mod reasons;
mod trials;

use plant::Mutant;
use std::collections::BTreeSet;
use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};
use trials::Trials;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The file in the copy that lists the mutants that earlier runs have settled.
const SETTLED: &str = "settled";

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("mutate: {error}")).unwrap_or(ExitCode::FAILURE)
}

fn run() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [folder, files @ ..] = &arguments[..] else {
        return Err("usage: mutate FOLDER FILE...".into());
    };
    let explained = reasons::read()?;
    let mutants = copy::make(Path::new(folder), files)?;
    let mut complaints = entries_without_a_mutant(&explained, &mutants, files);
    complaints.iter().for_each(|complaint| println!("{complaint}"));
    env::set_current_dir(folder)?;

    let only = env::var("ONLY").unwrap_or_default();
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let mut settled = fs::File::options().create(true).append(true).open(SETTLED)?;
    if !is_set("RERUN") {
        settled.set_len(0)?;
    }
    let earlier = fs::read_to_string(SETTLED)?;
    let earlier: BTreeSet<_> = earlier.lines().collect();

    let trials = Trials::prepare()?;
    let (mut tried, mut caught, mut unexplained) = (0, 0, 0);
    for (id, Mutant { name, line }) in mutants.iter().enumerate() {
        let is_explained = explained.contains(name);
        let record = format!("{} {name}", if is_explained { "explained" } else { "caught" });
        if !name.contains(&only) || earlier.contains(record.as_str()) {
            continue;
        }
        let catcher = trials.catch(id, is_explained || is_set("QUICK"))?;
        let fate = match (catcher, is_explained) {
            (Some(test), false) => format!("caught by {test}"),
            (None, true) => "explained".into(),
            (Some(test), true) => format!("LISTED, but caught by {test}"),
            (None, false) => "SURVIVED".into(),
        };
        let report = format!("{fate}: {name} (line {line})");
        println!("{report}");
        if catcher.is_some() == is_explained {
            complaints.push(report);
        } else {
            writeln!(settled, "{record}")?;
        }
        tried += 1;
        caught += usize::from(catcher.is_some());
        unexplained += usize::from(catcher.is_none() && !is_explained);
    }

    println!();
    complaints.iter().for_each(|complaint| println!("{complaint}"));
    println!(
        "{tried} of {} mutants tried: {caught} caught, {} explained, {unexplained} unexplained",
        mutants.len(),
        tried - caught - unexplained
    );
    if !complaints.is_empty() {
        return Err(format!("add tests, or bring {} up to date", reasons::PATH).into());
    }
    Ok(ExitCode::SUCCESS)
}

/// Complains of the entries whose code has changed or gone. It cannot judge those of a file that
/// exists and has not been mutated.
fn entries_without_a_mutant(
    explained: &BTreeSet<String>,
    mutants: &[Mutant],
    files: &[String],
) -> Vec<String> {
    let is_stale = |name: &&String| {
        let file = name.split(' ').next().unwrap_or_default();
        (files.iter().any(|other| other == file) || !Path::new(file).exists())
            && !mutants.iter().any(|mutant| mutant.name == **name)
    };
    explained.iter().filter(is_stale).map(|name| format!("LISTED, but gone: {name}")).collect()
}
