//! The copy of the repository that holds the mutants, and the programs that are built from it.
//! The copy stays from one run to the next, so only what has changed is built again.

use crate::Result;
use crate::plant::{self, Mutant};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Some mutants overflow whatever the input, and a switch may stand where a branch was dead.
const ALLOWANCE: &str = "#![allow(warnings, arithmetic_overflow, unconditional_panic)] ";
const SWITCH: &str = "#[path = \"../tests/mutation/switch.rs\"]\nmod switch;\n";

/// Copies the repository into the folder, with mutants in these files, and lists them.
pub fn make(folder: &Path, mutated: &[String]) -> Result<Vec<Mutant>> {
    let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let listing = output_of(Command::new("git").args(listing))?;
    let files: Vec<_> = listing.split('\0').filter(|file| Path::new(file).is_file()).collect();
    if let Some(unknown) = mutated.iter().find(|file| !files.contains(&file.as_str())) {
        return Err(format!("{unknown} is not a file of the repository").into());
    }
    let mut mutants = Vec::new();
    for file in files {
        let contents = if mutated.iter().any(|other| other == file) {
            plant::plant(file, &fs::read_to_string(file)?, &mut mutants).into_bytes()
        } else if file == "src/lib.rs" {
            [ALLOWANCE, &fs::read_to_string(file)?, SWITCH].concat().into_bytes()
        } else {
            fs::read(file)?
        };
        let copy = folder.join(file);
        if fs::read(&copy).ok().as_ref() != Some(&contents) {
            fs::create_dir_all(copy.parent().ok_or("a file without a folder")?)?;
            fs::write(copy, contents)?;
        }
    }
    Ok(mutants)
}

/// Builds the library and `judge.rs` in the present folder, and gives the path of the judge.
pub fn build_judge() -> Result<PathBuf> {
    let output = Command::new(env::var("CARGO")?)
        .args(["test", "--no-run", "--test", "judge", "--target-dir", "target"])
        .args(["--manifest-path", "tests/mutation/Cargo.toml"])
        .output()?;
    let messages = String::from_utf8(output.stderr)?;
    match messages.trim_end().strip_suffix(')').and_then(|text| text.rsplit_once('(')) {
        Some((_, path)) if output.status.success() => Ok(fs::canonicalize(path)?),
        _ => Err(format!("{messages}\nthe copy does not compile").into()),
    }
}

/// Builds a program of `ffi-tests` against the library that the judge has, and gives its path.
pub fn build_program(name: &str) -> Result<PathBuf> {
    let mut make = Command::new("make");
    make.env_remove("MAKEFLAGS").args(["-C", "ffi-tests", &format!("build/{name}")]);
    // Cargo's `LD_LIBRARY_PATH` must not lead the program to another library.
    make.args(["LIB_DIR=../target/debug/deps", "LDFLAGS=-Wl,--disable-new-dtags"]);
    output_of(make.arg("OUT=../target/ffi-tests"))?;
    Ok(Path::new("target/ffi-tests").join(name))
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let printed = String::from_utf8(output.stdout)?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} has failed:\n{printed}{errors}").into());
    }
    Ok(printed)
}
