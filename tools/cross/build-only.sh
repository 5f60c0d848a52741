# shellcheck shell=bash
# The platforms whose SDKs and emulators are not to be had here. Nothing built here is run.

# has_the_abi ARCHIVE: it defines each function. Apple and Win32 put a _ before a name.
has_the_abi() {
    local missing
    missing=$(sed -n 's/^symbol //p' "$ROOT/tests/abi/baseline.txt" | grep -vxFf <(
        llvm-nm --no-llvm-bc -gj --defined-only --quiet "$1" | sed 's/^_//'
    )) || return 0
    die "$1 lacks: $missing"
}

# build_static FILE RUST_TARGET..., by the command that the docs give.
build_static() {
    local target
    need_debian llvm
    for target in "${@:2}"; do
        use_rust_for "$target"
        cargo rustc --quiet --locked --manifest-path "$ROOT/Cargo.toml" --lib --release \
            --no-default-features --crate-type staticlib --target "$target"
        has_the_abi "$CARGO_TARGET_DIR/$target/release/$1"
        echo "built, not run: $target"
    done
}

check_apple() {
    build_static libccsched.a aarch64-apple-{ios,ios-sim,darwin} x86_64-apple-darwin
}

# The library must leave the choice of the C runtime to the game, and the docs must name every
# other library that it needs.
check_msvc() {
    local target library needed
    for target in {i686,x86_64}-pc-windows-msvc; do
        build_static ccsched.lib "$target"
        if grep -aiqE 'defaultlib:"?(msvcrt|libcmt)' "$CARGO_TARGET_DIR/$target/release/ccsched.lib"; then
            die "the library for $target asks for a C runtime"
        fi
        needed=$(cargo rustc --locked --manifest-path "$ROOT/Cargo.toml" --lib --release \
            --no-default-features --crate-type staticlib --target "$target" \
            -- --print native-static-libs 2>&1 | sed -n 's/.*native-static-libs: //p')
        [[ $needed ]] || die "rustc named no libraries for $target"
        for library in $needed; do
            [[ $library == *msvcrt* ]] || grep -q "ccsched\.lib.*;$library" "$ROOT/docs/platforms.md" ||
                die "docs/platforms.md does not list $library"
        done
    done
}

# check_android_abi ABI RUST_TARGET CLANG_TARGET
check_android_abi() (
    local library
    use_rust_for "$2"
    mkdir -p "$1" "prebuilt/$1"
    prints "static ccsched_static $CARGO_TARGET_DIR/$2/release/libccsched.a" \
        ndk_build TARGET_ARCH_ABI="$1"
    has_the_abi "$CARGO_TARGET_DIR/$2/release/libccsched.a"

    # Empty files stand for the NDK's libraries: enough to link, and to see the result's layout.
    cd "$1" || die "no folder"
    mkdir -p sysroot/usr/lib
    for library in crtbegin_so.o crtend_so.o lib{c,m,dl,log,unwind}.a; do
        : >"sysroot/usr/lib/$library"
    done
    # CMAKE_SYSTEM_VERSION=1 keeps CMake from looking for an NDK.
    install_for "$2" -DCMAKE_SYSTEM_NAME=Android -DCMAKE_SYSTEM_VERSION=1 \
        -DCMAKE_C_COMPILER=clang -DCMAKE_C_COMPILER_TARGET="$3" -DCMAKE_C_FLAGS=-fuse-ld=lld \
        -DCMAKE_SYSROOT="$PWD/sysroot" -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
    exports_the_abi installed/lib/libccsched.a
    prints libccsched.so soname_of installed/lib/libccsched.so
    prints 0x4000 page_sizes installed/lib/libccsched.so

    cd .. || die "no folder"
    cp "$1/installed/lib/libccsched.so" "prebuilt/$1"
    prints "shared ccsched_shared $PWD/prebuilt/$1/libccsched.so" \
        ndk_build TARGET_ARCH_ABI="$1" CCSCHED_PREBUILT=prebuilt
    echo "built, not run: $2"
)

page_sizes() { readelf -lW "$1" | awk '$1 == "LOAD" { print $NF }' | sort -u; }

check_android() {
    need_debian clang lld llvm
    check_android_abi arm64-v8a aarch64-linux-android aarch64-linux-android21
    check_android_abi armeabi-v7a armv7-linux-androideabi armv7a-linux-androideabi21
    check_android_abi x86_64 x86_64-linux-android x86_64-linux-android21
    fails_with "no library for the ABI 'mips'" ndk_build TARGET_ARCH_ABI=mips
    fails_with 'neither libccsched.a nor' ndk_build TARGET_ARCH_ABI=x86 CCSCHED_PREBUILT=prebuilt
    fails_with 'rustup target add i686-linux-android' ndk_build TARGET_ARCH_ABI=x86 RUSTC=false
}
