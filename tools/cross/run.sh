# shellcheck shell=bash
# The platforms whose programs run here. Each works in a folder of its own.

# install_for RUST_TARGET CMAKE_ARGUMENT...: into ./installed. CMake is not told the Rust target.
install_for() {
    use_rust_for "$1"
    quietly cmake -S "$ROOT" -B library -DCCSCHED_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" \
        -DCMAKE_INSTALL_LIBDIR=lib "${@:2}"
    [[ $(<library/package/name) == *-"$1" ]] || die "CMake chose $(<library/package/name), not $1"
    quietly cmake --build library
    quietly cmake --install library --prefix "$PWD/installed"
}

# install_with_games RUST_TARGET CMAKE_ARGUMENT...: also links games, by find_package, in ./build.
install_with_games() {
    install_for "$@"
    quietly configure_game package "$PWD/installed" "${@:2}"
    quietly cmake --build build
}

# ffi_tests MAKE_ARGUMENT...: the C and C++ tests, among them the replay of every trace.
ffi_tests() {
    # Make cannot take a space in a file name, and the path of the clone may have one.
    local here
    here=$(realpath --relative-to="$ROOT/ffi-tests" .)
    CHECK_DIVISOR=20 timeout 3000 \
        make -C "$ROOT/ffi-tests" --no-print-directory --keep-going --jobs "$JOBS" \
        OUT="$here/tests" LIB_DIR="$here/installed/lib" LACKS='host big' "$@"
}

# check_linux RUST_TARGET GNU_TRIPLE QEMU [MAKE_ARGUMENT...]
check_linux() {
    # The host's own 32-bit libraries, if it has any, would not suit this loader.
    local run=("qemu-$3" -L "/usr/$2" -E "LD_LIBRARY_PATH=/usr/$2/lib")
    need_debian qemu-user "g++-$2"
    install_with_games "$1" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$2-gcc" \
        -DCMAKE_CXX_COMPILER="$2-g++"
    exports_the_abi installed/lib/libccsched.a
    games_run build '' "${run[@]}"
    ffi_tests CC="$2-gcc" CXX="$2-g++" RUN="${run[*]}" "${@:4}"
}

# For ARM, GCC notes old changes to its own ABI, and warns of a shift that it writes itself when
# a member pointer is cast.
ARM_FLAGS='FLAGS=-Wno-psabi -Wno-shift-negative-value'
check_aarch64() { check_linux aarch64-unknown-linux-gnu aarch64-linux-gnu aarch64 "$ARM_FLAGS"; }
check_armv7() { check_linux armv7-unknown-linux-gnueabihf arm-linux-gnueabihf arm "$ARM_FLAGS"; }

check_i686() { check_linux i686-unknown-linux-gnu i686-linux-gnu i386; }

check_windows() {
    local cc=x86_64-w64-mingw32-gcc-posix cxx=x86_64-w64-mingw32-g++-posix dll game
    need_debian g++-mingw-w64-x86-64-posix wine wine64
    install_with_games x86_64-pc-windows-gnu -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_C_COMPILER=$cc -DCMAKE_CXX_COMPILER=$cxx

    # Without its .NET and its browser, which wine would offer to download, and without menus.
    export WINEPREFIX=$CCSCHED_CACHE/wine WINEDEBUG=-all WINEPATH=$PWD/installed/bin \
        WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    unset DISPLAY
    for dll in libstdc++-6.dll libwinpthread-1.dll; do
        WINEPATH+=";$(dirname "$($cxx -print-file-name=$dll)")"
    done
    # Rust's standard library gets its random numbers from this DLL of Windows 10, which wine 8 lacks.
    $cc -shared -x c - -o bcryptprimitives.dll <<'END'
#include <windows.h>
#include <ntsecapi.h>
BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
END
    WINEPATH+=";$PWD"
    # One server for all the programs. It and its services would hold a pipe open, hence the log.
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill || true' EXIT
    wineserver --persistent >wine.log 2>&1 || true
    timeout 600 wine wineboot --init >>wine.log 2>&1 || die "wine did not start: $(<wine.log)"

    games_run build .exe wine
    ffi_tests CC=$cc CXX=$cxx EXE=.exe RUN=wine \
        ENGINE_DLL_LIBS="$(sed -n 's/^Libs.private: //p' installed/lib/pkgconfig/ccsched.pc)"
    for game in tests/packaging/dll-game-*.exe; do
        [[ $(objdump -p "$game" | grep -Eo 'DLL Name: (engine|ccsched)') == 'DLL Name: engine' ]] ||
            die "$game does not get everything from the engine's DLL"
    done
}

check_emscripten() {
    local version=4.0.9 prefix
    prefix=$CCSCHED_CACHE/emscripten-$version
    need_conda emscripten-$version emscripten=$version
    export PATH=$prefix/bin:$PATH
    install_with_games wasm32-unknown-emscripten -DCMAKE_CXX_FLAGS=-fwasm-exceptions \
        -DCMAKE_TOOLCHAIN_FILE="$prefix/lib/emscripten-$version/cmake/Modules/Platform/Emscripten.cmake"
    games_run build .js node
    ffi_tests CC=emcc CXX=em++ EXE=.js RUN=node LACKS='host big threads' \
        FLAGS='-fwasm-exceptions -sSUPPORT_LONGJMP=wasm' \
        LINK_LIB="\$(LIB_DIR)/libccsched.a" \
        LDFLAGS='-sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sEXIT_RUNTIME'
}
