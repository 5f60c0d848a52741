//! The C and C++ programs of `ffi-tests/c-api`, against the shared library.

mod support;

fn main() -> std::process::ExitCode {
    support::suite::main(&["c-api", "packaging"])
}
