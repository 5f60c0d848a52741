# shellcheck shell=bash
# The library files themselves, as installed and as cargo leaves them.

install_here() { quietly make -C "$ROOT" install PREFIX="$PWD"; }

test_only_the_abi_is_exported() {
    install_here
    exports_the_abi lib/libccsched.a
    exports_the_abi -D lib/libccsched.so
    quietly make -C "$ROOT" lib
    exports_the_abi "$CARGO_TARGET_DIR/lib/libccsched.a"
    cmp "$CARGO_TARGET_DIR"/release/{deps/,}libccsched.a || die "cargo's archive was overwritten"
}

test_the_shared_library_needs_only_the_system() {
    local library
    install_here
    quietly make -C "$ROOT" lib
    for library in lib/libccsched.so "$CARGO_TARGET_DIR/release/libccsched.so"; do
        if needed_by "$library" | grep -Ev '^(lib(c|m|dl|pthread|gcc_s)\.so|ld-linux)'; then
            die "$library needs more than the C runtime and the unwinder"
        fi
    done
}

# As `perf record -g` does, this follows the frame pointers from a callback up to main.
test_a_profiler_can_walk_through_the_library() {
    local library
    install_here
    quietly make -C "$ROOT" lib
    for library in lib/libccsched.{a,so} "$CARGO_TARGET_DIR"/{lib/libccsched.a,release/libccsched.so}; do
        cc -fno-omit-frame-pointer -Iinclude "$SOURCES/frames.c" "$(realpath "$library")" \
            -pthread -ldl -o frames
        LD_LIBRARY_PATH=lib prints 'reached main' ./frames
    done
}

test_dlopen_and_dlclose() {
    install_here
    cc -pthread -Iinclude -I"$ROOT/ffi-tests/support" "$SOURCES/load.c" -ldl -o load
    ./load "$PWD/lib/libccsched.so"
}

test_python_and_luajit() {
    install_here
    prints '[0.5, 0.5]' python3 "$ROOT/tools/packaging/tests/game.py" "$PWD/lib/libccsched.so"
    prints '0.5 0.5' luajit "$ROOT/tools/packaging/tests/game.lua" "$PWD/lib/libccsched.so"
}

test_beside_another_rust_static_library() {
    local lto order
    install_here
    cat >other.rs <<'END'
#[no_mangle]
pub extern "C" fn other_catches_a_panic() -> i32 {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err().into()
}
END
    c++ -c -Iinclude "$SOURCES/two_rusts.cpp"
    for lto in off fat; do
        rustc --edition 2021 --crate-type staticlib -Clto=$lto other.rs
        for order in 'lib/libccsched.a libother.a' 'libother.a lib/libccsched.a'; do
            # shellcheck disable=SC2086 # two words
            c++ two_rusts.o $order -pthread -ldl -o two_rusts
            prints '1 panic' ./two_rusts
        done
    done
}

test_the_abi_check_sees_each_kind_of_break() {
    local edit
    install_here
    for edit in \
        's/^#define CCSCHED_BUSY .*/#define CCSCHED_BUSY 80/' \
        's/uint32_t quirks;/uint32_t inserted, quirks;/' \
        's/uint32_t revision;/uint32_t revision, grown;/' \
        's/int32_t priority;/float priority;/' \
        '/^ccsched_status ccsched_tick/s/double/float/' \
        '/^typedef.*ccsched_callback)/s/float/double/'; do
        sed "$edit" include/ccsched.h >edited.h
        fails_with 'the ABI is broken' "$ROOT/tests/abi/check" lib/libccsched.so edited.h
    done
    sed -E 's/^(#define CCSCHED_MAX_CLOCKS) .*/\1 9/' include/ccsched.h >edited.h
    fails_with 'the ABI is broken' "$ROOT/tests/abi/check" lib/libccsched.so edited.h
    sed -E 's/^#define CCSCHED_MAX_CLOCKS [0-9]+/&0/' include/ccsched.h >edited.h
    fails_with 'the ABI has grown' "$ROOT/tests/abi/check" lib/libccsched.so edited.h
    sed 's/^} ccsched_options;/void *later; &/' include/ccsched.h >edited.h
    fails_with 'the ABI has grown' "$ROOT/tests/abi/check" lib/libccsched.so edited.h
    echo 'void ccsched_tick(void) {}' | cc -shared -x c - -o fewer.so
    fails_with "not the library's symbols" "$ROOT/tests/abi/check" fewer.so
}
