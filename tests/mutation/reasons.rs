//! Reads `survivors.txt`, whose first lines describe its form.

use crate::Result;
use std::collections::BTreeSet;
use std::fs;

pub const PATH: &str = "tests/mutation/survivors.txt";

/// The names of the mutants that have a reason to survive.
pub fn read() -> Result<BTreeSet<String>> {
    let text = fs::read_to_string(PATH)?;
    let (mut names, mut file, mut has_reason) = (BTreeSet::new(), "", false);
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            (file, has_reason) = (heading, false);
        } else if let Some(mutant) = line.strip_prefix("    ") {
            if !has_reason || !names.insert(format!("{file} {mutant}")) {
                return Err(format!("{PATH}:{number}: it lacks a reason, or is repeated").into());
            }
        } else {
            has_reason = !line.is_empty();
        }
    }
    Ok(names)
}
