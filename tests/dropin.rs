//! The drop-ins against a stand-in for the engine, the traces through them, and Lua.

mod support;

fn main() -> std::process::ExitCode {
    support::suite::main(&["dropin"])
}
