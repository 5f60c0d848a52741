//! The C and C++ programs of `ffi-tests/c-api`, against the shared library.

mod support;

#[test]
fn the_c_interface_keeps_its_promises() {
    support::make(&["group/c-api"]);
}
