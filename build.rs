//! Generates the C header into `OUT_DIR`. `make header` copies it to `include/`.

use std::{env, fs, path::PathBuf};

fn main() {
    for input in ["src/ffi", "src/limits.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "android") {
        // Android refuses a library without a soname, and newer phones have pages of 16 KB.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libccsched.so,-z,max-page-size=16384");
    }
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
