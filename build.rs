//! Generates the C header into `OUT_DIR`, from where `make header` copies it to `include/`, and
//! sets the shared library's link arguments.

mod codegen {
    pub mod header;
}

use std::{env, path::PathBuf};

#[path = "packaging/link_args.rs"]
mod link_args;

fn main() {
    for input in ["codegen", "src/ffi", "src/limits.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    link_args::print();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    codegen::header::generate(&out);
}
