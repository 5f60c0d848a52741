//! The part of build.rs that sets the shared library's linker arguments.

use std::{env, fs, process::Command};

pub fn print() {
    // Cargo would pass these on to the shared library of any crate that depends on this one.
    if option_env!("CARGO_PRIMARY_PACKAGE").is_none() {
        return;
    }
    let os = env::var("CARGO_CFG_TARGET_OS").unwrap_or_default();
    if os == "android" {
        // Android refuses a library without a soname, and newer phones have pages of 16 KB.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libccsched.so,-z,max-page-size=16384");
    }
    let release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    if release && (os == "linux" || os == "android") {
        leave_out_backtraces();
    }
}

/// Rust's reader of debug information would be over a third of the library, only to print a
/// backtrace before an abort, which a debugger or crash reporter does better. Stable Rust has no
/// switch for it, so its one entrance is pointed at a small `Display::fmt` that ignores `self`,
/// and the linker drops the rest. Where either name is unknown, the library is merely larger.
fn leave_out_backtraces() {
    let printer = std_symbol("libstd-", |name| {
        name.contains("BacktraceLock") && name.contains("DisplayBacktrace") && name.contains("3fmt")
    });
    let stub = std_symbol("libcore-", |name| {
        name.contains("$LT$core..fmt..Error$u20$as$u20$core..fmt..Display$GT$")
            || (name.contains("_4core3fmtNtB5_5Error") && name.ends_with("7Display3fmt"))
    });
    if let (Some(printer), Some(stub)) = (printer, stub) {
        // Under LTO or -Zbuild-std neither name is in the link.
        let value = format!("DEFINED(\"{stub}\") ? \"{stub}\" : 0");
        println!("cargo::rustc-link-arg-cdylib=-Wl,--defsym=\"{printer}\"={value}");
    }
}

/// Finds a mangled name in the index of one of the standard library's archives.
fn std_symbol(archive: &str, wanted: impl Fn(&str) -> bool) -> Option<String> {
    let folder = Command::new(env::var_os("RUSTC")?)
        .args(["--print", "target-libdir", "--target", &env::var("TARGET").ok()?])
        .output()
        .ok()?;
    let file = fs::read_dir(String::from_utf8(folder.stdout).ok()?.trim_end())
        .ok()?
        .flatten()
        .find(|file| {
            let name = file.file_name();
            name.to_str().is_some_and(|name| name.starts_with(archive) && name.ends_with(".rlib"))
        })?;
    // The index is the first member, and the size of that is at bytes 56 to 66, in decimal.
    let bytes = fs::read(file.path()).ok()?;
    let size: usize = str::from_utf8(bytes.get(56..66)?).ok()?.trim_end().parse().ok()?;
    bytes
        .get(68..68 + size)?
        .split(|&byte| byte == 0)
        .filter_map(|name| str::from_utf8(name).ok())
        .find(|name| name.starts_with('_') && wanted(name))
        .map(str::to_owned)
}
