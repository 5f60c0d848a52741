//! The drop-ins against a stand-in for the engine, the traces through them, and Lua.

mod support;

#[test]
fn the_drop_ins_pass() {
    support::make(&["group/dropin"]);
}
