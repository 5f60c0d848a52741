# shellcheck shell=bash
# Building ccsched from source as a part of a CMake project.

test_add_subdirectory_in_debug_and_release() {
    local type
    for type in Debug Release; do
        quietly configure_game subdirectory "$ROOT" -DCMAKE_BUILD_TYPE=$type "$SHARE_CARGO_DIR"
        quietly cmake --build build
        games_run build ''
    done
    exports_the_abi build/ccsched/libccsched.a
    [[ $(needed_by build/game-ccsched) != *ccsched* ]] || die "the default is not static"
    quietly cmake --install build --prefix installed
    [[ ! -e installed ]] || die "ccsched added itself to the game's install"
}

test_add_subdirectory_with_a_multi_config_generator() {
    local type
    unoptimised
    quietly configure_game subdirectory "$ROOT" -G 'Ninja Multi-Config' -DBUILD_SHARED_LIBS=ON \
        "$SHARE_CARGO_DIR"
    for type in Debug Release; do
        quietly cmake --build build --config $type
        games_run build/$type ''
    done
    [[ $(needed_by build/Debug/game-ccsched) == *libccsched.so.1* ]] || die "it is not shared"
    prints 'ninja: no work to do.' bash -c 'cmake --build build --config Release | tail -n 1'
}

# With CMake's defaults, from a path with a space in it.
test_fetch_content() {
    mkdir 'a repository' 'a game'
    git -C "$ROOT" ls-files -z | tar -C "$ROOT" --null -T - -cf - | tar -C 'a repository' -xf -
    quietly git -C 'a repository' init -b main
    quietly git -C 'a repository' add -f .
    quietly git -C 'a repository' -c user.name=test -c user.email=test@example.invalid commit -m test
    cd 'a game' || die "no folder"
    unoptimised
    unset CARGO_TARGET_DIR
    quietly configure_game fetch "file://${PWD%/*}/a repository"
    quietly cmake --build build --target game-ccsched
    prints "$GAME_SAYS" build/game-ccsched
    prints '' git -C build/_deps/ccsched-src status --porcelain --ignored
}

test_a_missing_cargo_says_what_to_install() {
    without_rust
    fails_with 'or later from https://rustup.rs' configure_game subdirectory "$ROOT"
}

test_a_missing_target_says_what_to_install() {
    fails_with 'rustup target add sparcv9-sun-solaris' \
        configure_game subdirectory "$ROOT" -DCCSCHED_RUST_TARGET=sparcv9-sun-solaris
}

test_each_compiler_selects_its_rust_target() {
    local clang rust
    while read -r clang rust; do
        prints "rust-target[$rust]" bash -c "clang --target=$clang -x c -c -o - - |
            grep -ao 'rust-target\[[^]]*\]'" <"$ROOT/dropin/kit/rust-target.c.in"
    done <<'END'
aarch64-linux-android21 aarch64-linux-android
armv7a-linux-androideabi21 armv7-linux-androideabi
i686-linux-android21 i686-linux-android
x86_64-linux-android21 x86_64-linux-android
arm64-apple-ios12 aarch64-apple-ios
arm64-apple-ios14-simulator aarch64-apple-ios-sim
x86_64-apple-ios14-simulator x86_64-apple-ios
arm64-apple-macos11 aarch64-apple-darwin
x86_64-apple-macos10.13 x86_64-apple-darwin
i686-pc-windows-msvc i686-pc-windows-msvc
x86_64-pc-windows-msvc x86_64-pc-windows-msvc
aarch64-pc-windows-msvc aarch64-pc-windows-msvc
i686-w64-mingw32 i686-pc-windows-gnu
END
}
