//! The tests that the mutants face, each of them a process of its own.

use crate::Result;
use crate::copy::{self, output_of};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The programs of `ffi-tests` that see what the model cannot: warnings, messages, limits, memory
/// and floating-point exceptions.
const PROGRAMS: [&str; 6] = [
    "c-api/promises",
    "c-api/unwinding",
    "features/diagnostics",
    "features/float_modes",
    "features/gameplay",
    "features/scheduling",
];

/// A mutant that has a reason to survive is spared the tests that take longer than this.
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
        for name in PROGRAMS {
            let program = copy::build_program(name)?;
            for test in output_of(Command::new(&program).env("CHECK_LIST", "1"))?.lines() {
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
        output_of(Command::new(program).args(arguments).env("CCSCHED_MET", "met"))?;
        let time = start.elapsed();
        let met = fs::read_to_string("met")?.lines().flat_map(str::parse).collect();
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Ok(Self { program: program.into(), arguments, time, met })
    }
}

/// A mutant fails too if it hangs, takes all the memory, or has used the processor for `seconds`.
fn passes(id: usize, program: &Path, arguments: &[impl AsRef<str>], seconds: u64) -> Result<bool> {
    let limits = format!("ulimit -c 0; ulimit -t {seconds}; ulimit -v 2000000");
    let status = Command::new("sh")
        .args(["-c", &format!("{limits}; exec timeout {} \"$@\"", 10 * seconds), "sh"])
        .arg(program)
        .args(arguments.iter().map(AsRef::as_ref))
        .env("CCSCHED_MUTANT", id.to_string())
        .env("MODEL_NO_SHRINK", "1")
        .env("RUST_BACKTRACE", "0")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    Ok(status.success())
}
