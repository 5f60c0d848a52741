//! Keeps the standard library's backtrace printer, about 240 KB, out of the shared library.
//!
//! A panic here is a bug that ends the process, and a stripped library has no symbols to print.
//! Stable Rust cannot replace the panic handler of a crate that uses `std`, but an ELF linker can:
//! `--wrap` sends every panic to `panic_handler.rs`, and the unused printer is collected.

use std::{env, fs, path::Path, process::Command};

pub fn link(out: &Path) {
    let is = |name, values: &[&str]| env::var(name).is_ok_and(|value| values.contains(&&*value));
    if is("PROFILE", &["release"])
        && is("CARGO_CFG_TARGET_OS", &["linux", "android"])
        && wrap(out).is_none()
    {
        println!(
            "cargo::warning=the shared library keeps Rust's backtrace printer, so it is larger"
        );
    }
}

fn wrap(out: &Path) -> Option<()> {
    // The handler's symbol differs with each compiler, so one is compiled to learn it.
    let (probe, object) = (out.join("panic_probe.s"), out.join("panic_handler.o"));
    succeeds(rustc(&probe)?.args(["--emit=asm", "--cfg=probe"]))?;
    let assembly = fs::read_to_string(probe).ok()?;
    let symbol = assembly.lines().find_map(|line| {
        line.strip_suffix(':').filter(|label| label.contains("rust_begin_unwind"))
    })?;
    // A failed allocation, which only parking_lot could have, prints a backtrace too.
    let out_of_memory = symbol.replace("17rust_begin_unwind", "26___rust_alloc_error_handler");
    let wrappers = [("ON_PANIC", symbol), ("ON_OUT_OF_MEMORY", &out_of_memory)];
    let names = wrappers.map(|(variable, symbol)| (variable, format!("__wrap_{symbol}")));
    succeeds(rustc(&object)?.arg("--emit=obj").envs(names))?;
    println!("cargo::rustc-link-arg-cdylib={}", object.display());
    println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap={symbol},--wrap={out_of_memory}");
    Some(())
}

fn rustc(output: &Path) -> Option<Command> {
    let mut command = Command::new(env::var_os("RUSTC")?);
    command.args([
        "codegen/panic_handler.rs",
        "--edition=2024",
        "--crate-type=lib",
        "-O",
        "-Cpanic=abort",
    ]);
    command.arg("--target").arg(env::var_os("TARGET")?).arg("-o").arg(output);
    Some(command)
}

fn succeeds(command: &mut Command) -> Option<()> {
    command.output().ok()?.status.success().then_some(())
}
