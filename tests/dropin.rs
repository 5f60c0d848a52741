//! The drop-ins against a stand-in for the engine, traces and recordings, Lua, and swap.py.

mod support;

fn main() -> std::process::ExitCode {
    support::suite::main(&["dropin", "recording", "swap"])
}
