//! The committed header is the one that `build.rs` generates.

use std::{env, fs};

const GENERATED: &str = include_str!(concat!(env!("OUT_DIR"), "/ccsched.h"));
const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include/ccsched.h");

#[test]
fn the_committed_header_is_current() {
    if env::var_os("CCSCHED_WRITE_HEADER").is_some() {
        fs::write(COMMITTED, GENERATED).unwrap();
    }
    let committed = fs::read_to_string(COMMITTED).unwrap();
    assert!(committed == GENERATED, "include/ccsched.h is stale: run `make header`");
}
