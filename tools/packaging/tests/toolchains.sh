# shellcheck shell=bash
# The linkers, compiler wrappers and old tools that games are built with.

# Names the linker that wrote a file. GNU ld is the one that leaves no mark.
linked_by() {
    local marks
    marks=$(readelf -SW -p .comment "$1")
    case $marks in
    *gold-version*) echo gold ;;
    *mold*) echo mold ;;
    *LLD*) echo lld ;;
    *) echo bfd ;;
    esac
}

# links_with_each_linker KIND NM_ARGUMENT...: for the static or the shared library.
links_with_each_linker() {
    local linker compiler
    export CCACHE_DIR=$PWD/ccache
    for linker in bfd gold lld mold; do
        for compiler in g++ 'ccache g++'; do
            rm -rf build
            CXX=$compiler CXXFLAGS=-fuse-ld=$linker \
                quietly configure_game subdirectory "$ROOT" "$SHARE_CARGO_DIR"
            quietly cmake --build build --target "game-$1"
            exports_the_abi "${@:2}"
            prints $linker linked_by "build/game-$1"
            [[ $1 == static ]] || prints $linker linked_by build/ccsched/libccsched.so
            prints "$GAME_SAYS" "build/game-$1"
        done
    done
}

test_the_static_library_under_each_linker_with_and_without_ccache() {
    links_with_each_linker static build/ccsched/libccsched.a
}

test_the_shared_library_under_each_linker_with_and_without_ccache() {
    unoptimised
    links_with_each_linker shared -D build/ccsched/libccsched.so
}

# builds_with_old_cmake VERSION: builds and installs with Ninja, as Android's Gradle plugin does.
builds_with_old_cmake() {
    unoptimised
    quietly make -C "$ROOT" install PREFIX="$PWD/by-today"
    # The wheels hold plain programs, but are marked for the Pythons of their day.
    need_pypi "cmake-$1" --python-version 3.6 --platform manylinux1_x86_64 "cmake==$1"
    PATH=$CCSCHED_CACHE/cmake-$1/cmake/data/bin:$PATH
    chmod +x "${PATH%%:*}/cmake"
    [[ $(cmake --version) == *" ${1%.post1}"* ]] || die "that is not CMake $1"
    quietly configure_game subdirectory "$ROOT" -G Ninja -Werror=dev "$SHARE_CARGO_DIR" \
        -DCCSCHED_INSTALL=ON -DCMAKE_INSTALL_PREFIX="$PWD/by-old" -DCMAKE_INSTALL_LIBDIR=lib
    quietly cmake --build build --target install
    games_run build ''
    diff <(cd by-old && find . | sort) <(cd by-today && find . | sort)
    rm -rf build
    links_by_find_package "$PWD/by-old"
}

test_cmake_3_6() { builds_with_old_cmake 3.6.3.post1; }
test_cmake_3_10() { builds_with_old_cmake 3.10.3; }

# configure_for CLANG_TARGET CMAKE_ARGUMENT...: as far as that goes without the platform's SDK.
configure_for() {
    rm -rf build
    cmake -S "$ROOT" -B build -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=clang \
        -DCMAKE_C_COMPILER_TARGET="$1" -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY "${@:2}"
}

test_too_old_an_android_says_what_to_change() {
    local says='needs Android API level 21 or later, and this build is for level 16'
    fails_with "$says" configure_for armv7a-linux-androideabi16
    # As the NDK gave the level before r19.
    fails_with "$says" configure_for armv7a-linux-androideabi -DCMAKE_C_FLAGS=-D__ANDROID_API__=16 \
        -DCCSCHED_RUST_TARGET=armv7-linux-androideabi
    fails_with "$says" ndk_build TARGET_ARCH_ABI=armeabi-v7a TARGET_PLATFORM=android-16
    mkdir x86
    touch x86/libccsched.a
    fails_with "$says" ndk_build TARGET_ARCH_ABI=x86 TARGET_PLATFORM_LEVEL=16 CCSCHED_PREBUILT=.
    prints "static ccsched_static $PWD/x86/libccsched.a" \
        ndk_build TARGET_ARCH_ABI=x86 TARGET_PLATFORM_LEVEL=21 CCSCHED_PREBUILT=.
}

test_a_32_bit_iphone_says_what_to_change() {
    fails_with 'Drop armv7' configure_for armv7-apple-ios6 -DCMAKE_AR="$(command -v ar)" \
        -DCMAKE_RANLIB=true
}

test_emscripten_with_threads_says_what_to_change() {
    fails_with "cannot be linked with Emscripten's -pthread" \
        configure_for wasm32-unknown-emscripten -DCMAKE_C_FLAGS=-pthread \
        -DCCSCHED_RUST_TARGET=wasm32-unknown-emscripten
}

# compiled_few_crates CARGO_TARGET_FOLDER
compiled_few_crates() {
    local crates
    crates=$(find "$1" -path '*/.fingerprint/*' -prune -printf '%f\n' | sed 's/-[^-]*$//' | sort -u)
    [[ $crates == *ccsched* ]] || die "nothing was compiled in $1"
    (($(wc -l <<<"$crates") <= 15)) || die "more than 15 crates were compiled:"$'\n'"$crates"
}

# By each route, with no registry and no crates from earlier builds.
test_the_source_archive_builds_offline_from_few_crates() {
    local host
    tar -xf "$(make -sC "$ROOT" source-dist)"
    local ROOT
    ROOT=$(echo "$PWD"/ccsched-*-source)
    unoptimised
    unset CARGO_TARGET_DIR
    export CARGO_HOME=$PWD/empty CARGO_NET_OFFLINE=true

    quietly configure_game subdirectory "$ROOT"
    quietly cmake --build build --target game-ccsched
    prints "$GAME_SAYS" build/game-ccsched
    # The build machine stands in for a phone, so Android.mk should find its work done.
    host=$(rustc -vV | sed -n 's/^host: //p')
    quietly ndk_build TARGET_ARCH_ABI=x86_64 ccsched_target="$host" \
        CARGO_TARGET_DIR="$PWD/build/ccsched/cargo"
    compiled_few_crates build/ccsched/cargo

    prints "$(<"$ROOT/ffi-tests/c-api/hello.expected")" make -sC "$ROOT" hello
    compiled_few_crates "$ROOT/target"
}
