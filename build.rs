//! Generates the C header into `OUT_DIR`. `make header` copies it to `include/`.

use std::{env, fs, path::PathBuf};

#[path = "packaging/link_args.rs"]
mod link_args;

fn main() {
    for input in ["src/ffi", "src/limits.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    link_args::print();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut config = cbindgen::Config::from_file("src/ffi/cbindgen.toml").expect("a valid config");
    config.header = Some(fs::read_to_string("src/ffi/manual.h.in").expect("the header's manual"));
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/ffi/mod.rs")
        .with_src("src/limits.rs")
        .generate()
        .expect("cbindgen reads src/ffi")
        .write_to_file(out.join("ccsched.h"));
}
