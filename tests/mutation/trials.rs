//! The tests that the mutants face, each of them a process of its own.

use crate::Result;
use crate::copy::{self, output_of};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The programs of `ffi-tests` that see what the model cannot: warnings, messages, limits, memory,
/// other threads and floating-point exceptions. Only the tests with the given text in their names
/// take part, which leaves out those that are huge or depend on timing.
const PROGRAMS: [(&str, &str); 8] = [
    ("c-api/limits", "cocos3"),
    ("c-api/promises", ""),
    ("c-api/threads", "may_join"),
    ("c-api/unwinding", ""),
    ("features/diagnostics", ""),
    ("features/float_modes", ""),
    ("features/gameplay", ""),
    ("features/scheduling", ""),
];

/// A mutant that has a reason to survive, or any in a quick run, is spared the slower tests.
const QUICK: Duration = Duration::from_millis(200);

struct Trial {
    program: PathBuf,
    /// The last one is the name of the test.
    arguments: Vec<String>,
    /// How long it takes without a mutant, and the mutants that it meets.
    time: Duration,
    met: BTreeSet<usize>,
}

pub struct Trials {
    judge: PathBuf,
    /// The quickest first.
    written: Vec<Trial>,
}

impl Trials {
    /// Builds the tests in the present folder, and runs each once without a mutant.
    pub fn prepare() -> Result<Self> {
        let judge = copy::build_judge()?;
        let mut written = Vec::new();
        let listing = output_of(Command::new(&judge).args(["--list", "::"]))?;
        for test in listing.lines().filter_map(|line| line.strip_suffix(": test")) {
            written.push(Trial::survey(&judge, &["--exact", test])?);
        }
        for (name, word) in PROGRAMS {
            let program = copy::build_program(name)?;
            let listing = output_of(Command::new(&program).env("CHECK_LIST", "1"))?;
            for test in listing.lines().filter(|test| test.contains(word)) {
                written.push(Trial::survey(&program, &[test])?);
            }
        }
        written.sort_by_key(|trial| trial.time);
        if Path::new("seeds").exists() {
            fs::remove_dir_all("seeds")?;
        }
        fs::create_dir("seeds")?;
        output_of(Command::new(&judge).args(["--exact", "survey"]))?;
        Ok(Self { judge, written })
    }

    /// The name of a test that fails with this mutant, if there is one.
    pub fn catch(&self, id: usize, only_quick: bool) -> Result<Option<&str>> {
        let is_met = Path::new(&format!("seeds/{id}")).exists();
        if is_met && !passes(id, &self.judge, &["--exact", "generated"], 120)? {
            return Ok(Some("generated programs"));
        }
        let faced = self.written.iter().take_while(|trial| !only_quick || trial.time < QUICK);
        for trial in faced.filter(|trial| trial.met.contains(&id)) {
            if !passes(id, &trial.program, &trial.arguments, 2 + (4 * trial.time).as_secs())? {
                return Ok(trial.arguments.last().map(String::as_str));
            }
        }
        Ok(None)
    }
}

impl Trial {
    fn survey(program: &Path, arguments: &[&str]) -> Result<Self> {
        fs::write("met", "")?;
        let start = Instant::now();
        output_of(limited(program, arguments, 120).env("CCSCHED_MET", "met"))?;
        let time = start.elapsed();
        let met = fs::read_to_string("met")?.lines().flat_map(str::parse).collect();
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Ok(Self { program: program.into(), arguments, time, met })
    }
}

/// A command that is ended if it hangs, takes all the memory, or has used the processor for `seconds`.
fn limited(program: &Path, arguments: &[impl AsRef<str>], seconds: u64) -> Command {
    let limits = format!("ulimit -c 0; ulimit -t {seconds}; ulimit -v 2000000");
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{limits}; exec timeout {} \"$@\"", 10 * seconds), "sh"]);
    command.arg(program).args(arguments.iter().map(AsRef::as_ref));
    command
}

fn passes(id: usize, program: &Path, arguments: &[impl AsRef<str>], seconds: u64) -> Result<bool> {
    let status = limited(program, arguments, seconds)
        .env("CCSCHED_MUTANT", id.to_string())
        .env("MODEL_NO_SHRINK", "1")
        .env("RUST_BACKTRACE", "0")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    Ok(status.success())
}
