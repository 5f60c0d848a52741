# shellcheck shell=bash
# A Rust toolchain for other targets, apart from the user's own. Source it after .ci/tools.sh.

# conda-forge has the most ready-made standard libraries for this version.
CROSS_RUST=1.93.1
CROSS_RUST_DIR=$CCSCHED_CACHE/rust-$CROSS_RUST

# use_rust_for TARGET: puts that toolchain on the PATH, with the target's standard library.
use_rust_for() {
    need_conda "rust-$CROSS_RUST" "rust=$CROSS_RUST" "rust-src=$CROSS_RUST"
    export PATH=$CROSS_RUST_DIR/bin:$PATH
    case $1 in
    aarch64-unknown-linux-gnu | aarch64-linux-android | aarch64-apple-ios | *-apple-darwin | \
        x86_64-pc-windows-msvc | wasm32-unknown-emscripten)
        need_conda "rust-$CROSS_RUST" "rust-std-$1=$CROSS_RUST"
        ;;
    *) [[ -d $CROSS_RUST_DIR/lib/rustlib/$1 ]] || build_std "$1" ;;
    esac
}

# Compiles the standard library and leaves it where `rustup target add` would, so that the checks
# build with the same stable commands as users do.
build_std() {
    local work=$CCSCHED_CACHE/std-build/$1 rustlib=$CROSS_RUST_DIR/lib/rustlib object
    echo "building Rust's standard library for $1" >&2
    rm -rf "$work"
    mkdir -p "$work/ready/lib"
    echo >"$work/lib.rs"
    printf '%s\n' '[package]' 'name = "empty"' 'edition = "2024"' '[lib]' 'path = "lib.rs"' \
        '[workspace]' >"$work/Cargo.toml"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes retry cargo build --quiet --release \
        -Zbuild-std=std,panic_unwind --target "$1" --manifest-path "$work/Cargo.toml" \
        --target-dir "$work/target"
    rm "$work/target/$1"/release/deps/libempty-*
    cp "$work/target/$1"/release/deps/lib*.{rlib,rmeta} "$work/ready/lib"
    if [[ $1 == *-windows-gnu ]]; then
        for object in rsbegin rsend; do
            RUSTC_BOOTSTRAP=1 rustc --target "$1" --emit obj -o "$work/ready/lib/$object.o" \
                "$rustlib/src/rust/library/rtstartup/$object.rs"
        done
    fi
    mv "$work/ready" "$rustlib/$1"
    rm -rf "$work"
}
