# shellcheck shell=bash
# Installed and packed copies.

# Builds the games with nothing but pkg-config's flags for the tree in $1.
# shellcheck disable=SC2046 # the flags are several words
links_by_pkg_config() {
    export PKG_CONFIG_PATH=$1/lib/pkgconfig
    c++ "$SOURCES/game.cpp" $(pkg-config --cflags --libs ccsched) -o shared
    prints "$GAME_SAYS" env LD_LIBRARY_PATH="$1/lib" ./shared
    [[ $(needed_by shared) == *libccsched.so.1* ]] || die "it does not ask for the soname"
    quietly c++ -static "$SOURCES/game.cpp" $(pkg-config --static --cflags --libs ccsched) -o static
    prints "$GAME_SAYS" ./static
    quietly cc -static "$SOURCES/c_game.c" $(pkg-config --static --cflags --libs ccsched) -o c_game
    prints "$C_GAME_SAYS" ./c_game
}

links_by_find_package() {
    quietly configure_game package "$1"
    quietly cmake --build build
    games_run build ''
}

test_make_install_with_destdir_then_moved() {
    local version
    quietly make -C "$ROOT" installable
    # As under sudo.
    without_rust
    quietly make -C "$ROOT" install PREFIX=/opt/games DESTDIR="$PWD/a stage"
    mv 'a stage/opt/games' moved
    prints 'a stage/opt' find 'a stage' -mindepth 1
    diff -r "$ROOT/include" moved/include
    links_by_find_package "$PWD/moved"
    links_by_pkg_config "$PWD/moved"
    diff -r "$ROOT/dropin" "$(pkg-config --variable=dropindir ccsched)"
    cmp {"$ROOT/tools",moved/share/ccsched}/player/SchedulerPlayer.cpp
    quietly moved/share/ccsched/dropin/swap.py --help
    version=$(pkg-config --modversion ccsched)
    prints "$PWD/moved/lib/libccsched.so.$version" readlink -f moved/lib/libccsched.so
    prints libccsched.so.1 soname_of moved/lib/libccsched.so
}

test_make_dist_links_without_rust() {
    tar -xf "$(make -sC "$ROOT" dist | tail -n 1)"
    without_rust
    links_by_find_package "$PWD"/ccsched-1.*
    links_by_pkg_config "$PWD"/ccsched-1.*
}

# Cargo builds what it has packed.
test_cargo_package() {
    quietly cargo package --manifest-path "$ROOT/Cargo.toml" --locked --allow-dirty
}
