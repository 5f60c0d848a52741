//! Generates the C header into `OUT_DIR`, from where `make header` copies it to `include/`, and
//! sets the shared library's link arguments.

use std::env;

#[cfg(feature = "header")]
#[path = "tools/codegen/header.rs"]
mod header;

fn main() {
    for input in ["tools/codegen", "src/ffi", "src/limits.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    print_link_arguments();
    #[cfg(feature = "header")]
    header::generate(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").as_ref());
}

fn print_link_arguments() {
    // Cargo would pass these on to the shared library of any crate that depends on this one.
    let is_primary = option_env!("CARGO_PRIMARY_PACKAGE").is_some();
    if is_primary && env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "android") {
        // Android refuses a library without a soname, and newer phones have pages of 16 KB.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libccsched.so,-z,max-page-size=16384");
    }
}
