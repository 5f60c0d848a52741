//! Mutation testing with one build. docs/testing.md describes it.
//!
//! usage: mutate FOLDER FILE...
//!
//! Run it from the top of the repository. It copies the repository into the folder, plants the
//! mutants of the files there, and prints what becomes of each.

mod plant;

use plant::Mutant;
use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [folder, files @ ..] = &arguments[..] else {
        return Err("usage: mutate FOLDER FILE...".into());
    };
    let sources: Vec<_> =
        files.iter().map(|file| Ok((file, fs::read_to_string(file)?))).collect::<Result<_>>()?;
    copy_repository(Path::new(folder))?;
    env::set_current_dir(folder)?;

    // A mutant that does not compile is left out, which may bring further errors to light.
    let mut left_out = Vec::new();
    let (mutants, judge) = loop {
        let mut mutants = Vec::new();
        for (file, source) in &sources {
            fs::write(file, plant::plant(file, source, &mut mutants, &left_out))?;
        }
        match build()? {
            Ok(judge) => break (mutants, judge),
            Err(errors) => leave_out(&mutants, &errors, &mut left_out)?,
        }
    };

    fs::create_dir("seeds")?;
    if !Command::new(&judge)
        .args(["--quiet", "--skip", "generated", "--test-threads=1"])
        .status()?
        .success()
    {
        return Err("the tests fail without a mutant".into());
    }
    let mut totals = BTreeMap::<_, u32>::new();
    for (id, mutant) in mutants.iter().enumerate() {
        let Mutant { file, lines, function, change } = mutant;
        let fate =
            if left_out.contains(&id) { "did not compile" } else { fate(&judge, id, mutant)? };
        println!("{fate}: {id} {file}:{} {function}: {change}", lines.start());
        *totals.entry(fate).or_default() += 1;
    }
    println!("{} mutants: {totals:?}", mutants.len());
    Ok(())
}

fn copy_repository(folder: &Path) -> Result<()> {
    let listing = Command::new("git")
        .args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
        .output()?;
    fs::create_dir(folder)?;
    for file in
        String::from_utf8(listing.stdout)?.split('\0').filter(|file| Path::new(file).is_file())
    {
        let copy = folder.join(file);
        fs::create_dir_all(copy.parent().ok_or("a file without a folder")?)?;
        fs::copy(file, copy)?;
    }
    let switch = "#[path = \"../tests/mutation/switch.rs\"]\nmod switch;\n";
    fs::write(folder.join("src/lib.rs"), fs::read_to_string("src/lib.rs")? + switch)?;
    Ok(())
}

/// Gives the path of the judge's program, or else the compiler's messages.
fn build() -> Result<std::result::Result<String, String>> {
    let output = Command::new(env::var("CARGO")?)
        .args(["test", "--no-run", "--test", "judge", "--message-format=short"])
        .args(["--manifest-path", "tests/mutation/Cargo.toml"])
        .output()?;
    let messages = String::from_utf8(output.stderr)?;
    let program = messages.trim_end().rsplit_once('(').map(|(_, path)| path.trim_end_matches(')'));
    Ok(program.filter(|_| output.status.success()).map(String::from).ok_or(messages))
}

/// Leaves out the mutants on the lines that have errors.
fn leave_out(mutants: &[Mutant], messages: &str, left_out: &mut Vec<usize>) -> Result<()> {
    let errors: Vec<_> = messages.lines().filter(|line| line.contains(": error")).collect();
    let before = left_out.len();
    for (id, mutant) in mutants.iter().enumerate() {
        let mut places = mutant.lines.clone().map(|line| format!("{}:{line}:", mutant.file));
        if !left_out.contains(&id) && places.any(|place| errors.iter().any(|e| e.contains(&place)))
        {
            left_out.push(id);
        }
    }
    if left_out.len() == before {
        eprintln!("{messages}");
        return Err("the copy does not compile".into());
    }
    Ok(())
}

fn fate(judge: &str, id: usize, mutant: &Mutant) -> Result<&'static str> {
    let is_met = Path::new(&format!("seeds/{id}")).exists();
    // The altered saves take long, and can only catch the code that checks a save.
    let checks_saves = mutant.file.contains("save") || mutant.function == "is_sound";
    Ok(if is_met && !passes(judge, id, &["generated"])? {
        "caught by generated programs"
    } else if !passes(judge, id, &["corners::", "findings::"])?
        || (checks_saves && !passes(judge, id, &["saves::"])?)
    {
        "caught by written programs"
    } else if is_met {
        "survived"
    } else {
        "survived, never met"
    })
}

/// A mutant that loops, hangs or takes all the memory fails.
fn passes(judge: &str, id: usize, tests: &[&str]) -> Result<bool> {
    let limited = "ulimit -c 0; ulimit -t 10; ulimit -v 2000000; exec timeout 300 \"$@\"";
    let status = Command::new("sh")
        .args(["-c", limited, "sh", judge, "--test-threads=1"])
        .args(tests)
        .env("CCSCHED_MUTANT", id.to_string())
        .env("MODEL_NO_SHRINK", "1")
        .env("RUST_BACKTRACE", "0")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    Ok(status.success())
}
