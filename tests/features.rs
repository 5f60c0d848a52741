//! The native extras, the diagnostics and the C++ wrapper, against the shared library.

mod support;

#[test]
fn the_features_work_through_the_c_interface() {
    support::make(&["group/features"]);
}

#[test]
fn the_cpp_wrapper_works() {
    support::make(&["group/cpp"]);
}
