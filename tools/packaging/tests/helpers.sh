# shellcheck shell=bash
# Shared by tools/packaging/check and tools/cross/check, which set ROOT to the checkout.

GAME_SAYS='60 frames, 4 shots, 1 exception'
C_GAME_SAYS='4 calls'
SOURCES=$ROOT/ffi-tests/packaging

# Prints a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || die "$* failed:"$'\n'"$output"
}

# prints TEXT COMMAND...
prints() {
    local output
    output=$("${@:2}" | tr -d '\r') || die "${*:2} failed"
    [[ $output == "$1" ]] || die "${*:2} printed '$output', not '$1'"
}

# fails_with TEXT COMMAND...: CMake wraps its messages, so all white space counts as one space.
fails_with() {
    local output
    if output=$("${@:2}" 2>&1); then die "${*:2} did not fail"; fi
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || die "${*:2} did not say '$1':"$'\n'"$output"
}

needed_by() { readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'; }
soname_of() { readelf -d "$1" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p'; }

ndk_build() { make --no-print-directory -f "$ROOT/tools/cross/ndk-build.mk" "$@"; }

# exports_the_abi NM_ARGUMENT...: the library defines the baseline's symbols and shows no other.
exports_the_abi() {
    diff <(sed -n 's/^symbol //p' "$ROOT/tests/abi/baseline.txt" | sort) \
        <(nm -g --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort) >&2 ||
        die "$* does not export just the symbols of tests/abi/baseline.txt"
}

# configure_game ROUTE FROM [CMAKE_ARGUMENT...]: from ./game into ./build.
configure_game() {
    mkdir -p game build
    cp "$ROOT/tools/packaging/tests/game/CMakeLists.txt" "$SOURCES"/{game.cpp,c_game.c} game
    (cd build && cmake ../game -DROUTE="$1" -DFROM="$2" "${@:3}")
}

# games_run FOLDER SUFFIX [RUNNER...]: runs each program that configure_game's project made.
games_run() {
    local kind
    for kind in ccsched static shared; do
        # WebAssembly has only the static library.
        [[ $kind$2 == shared.js ]] || prints "$GAME_SAYS" "${@:3}" "$1/game-$kind$2"
    done
    prints "$C_GAME_SAYS" "${@:3}" "$1/c_game$2"
}
