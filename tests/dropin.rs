//! The drop-ins against a stand-in for the engine, the traces through them, Lua, and swap.py.

mod support;

fn main() -> std::process::ExitCode {
    support::suite::main(&["dropin", "swap"])
}
