//! Runs `ffi-tests/Makefile` against the shared library that cargo built for this test.

#![allow(dead_code, reason = "each test crate uses a part of this module")]

pub mod suite;

use std::env::{self, consts};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

/// Cargo's `LD_LIBRARY_PATH` names a folder where an earlier `cargo build` may have left an older
/// library. With this, a program's own search path comes before that.
const RPATH_FIRST: &str = "LDFLAGS=-Wl,--disable-new-dtags";

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn ffi_tests() -> PathBuf {
    root().join("ffi-tests")
}

/// The shared library. `cargo test` leaves it in `deps`, beside the test, and does not copy it up.
pub fn library() -> PathBuf {
    let name = format!("{}ccsched{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let library = env::current_exe().unwrap().with_file_name(name);
    assert!(library.exists(), "cargo did not build {}", library.display());
    library
}

/// The folder of [`library`].
pub fn library_dir() -> PathBuf {
    library().parent().unwrap().to_owned()
}

/// Where the programs are built: one folder for each cargo profile.
pub fn out_dir() -> PathBuf {
    library_dir().with_file_name("ffi-tests")
}

/// Runs a command and returns its standard output; panics with all its output if it fails.
pub fn run(command: &mut Command) -> String {
    try_run(command).unwrap_or_else(|error| panic!("{error}"))
}

fn try_run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    if output.status.success() {
        Ok(stdout)
    } else {
        Err(format!("{command:?}: {}\n{stdout}\n{stderr}", output.status))
    }
}

/// Runs make with these goals and variables, such as `group/c-api`, and returns what it printed.
pub fn make(arguments: &[&str]) -> String {
    let printed = try_make(arguments).unwrap_or_else(|error| panic!("{error}"));
    print!("{printed}");
    printed
}

fn try_make(arguments: &[&str]) -> Result<String, String> {
    fs::create_dir_all(out_dir()).unwrap();
    // Tests run side by side, and two makes must not write the same object.
    let lock = File::create(out_dir().join("lock")).unwrap();
    lock.lock().unwrap();
    let jobs = env::var("CARGO_BUILD_JOBS")
        .unwrap_or_else(|_| thread::available_parallelism().map_or(1, usize::from).to_string());
    try_run(
        Command::new("make")
            .current_dir(ffi_tests())
            .env_remove("MAKEFLAGS")
            .args(["--no-print-directory", "--keep-going", "--jobs", &jobs])
            .arg(format!("LIB_DIR={}", for_make(&library_dir()).display()))
            .arg(format!("OUT={}", for_make(&out_dir()).display()))
            .args(cfg!(target_os = "linux").then_some(RPATH_FIRST))
            .args(arguments),
    )
}

/// Builds one of the Makefile's `TESTS` or `PROGRAMS` and returns its path.
pub fn program(name: &str) -> PathBuf {
    make(&[&format!("build/{name}")]);
    out_dir().join(name)
}

/// Make cannot take a space in a file name, and the path of the clone may have one.
fn for_make(path: &Path) -> PathBuf {
    path.strip_prefix(root()).map_or_else(|_| path.to_owned(), |rest| Path::new("..").join(rest))
}
