//! The native extras, the diagnostics and the C++ wrapper, against the shared library.

mod support;

fn main() -> std::process::ExitCode {
    support::suite::main(&["features", "saved", "cpp"])
}
