# shellcheck shell=bash
# Compiles every drop-in with clang for the ABIs of iOS, Android and MSVC. That brings in each
# one's rules for thread-local storage, member pointers and typeid, and its predefined macros. The
# SDKs are not to be had here, so GNU's headers for the same processor stand in for theirs.

# compile_for CLANG_TARGET GNU_TRIPLE CLANG_ARGUMENT...: from ffi-tests, into $object.
compile_for() {
    local include=/usr/$2/include cxx
    cxx=$(echo "$include"/c++/*)
    clang++ -target "$1" -nostdinc -isystem "$cxx" -isystem "$cxx/$2" \
        -isystem "$(clang++ -print-resource-dir)/include" -isystem "$include" -D_GNU_SOURCE \
        -include "$ROOT/tools/cross/sdk.h" -std=c++11 -Wall -Wextra -Werror -I../include -Isupport \
        "${@:3}" -c -o "$object" || die "that does not compile for $1"
}

compile_for_each_abi() {
    # The deployment target of the engine's own project.
    compile_for armv7-apple-ios5.1 arm-linux-gnueabihf -D__ARM_PCS_VFP -Wno-stdlibcxx-not-found "$@"
    compile_for aarch64-linux-android21 aarch64-linux-gnu "$@"

    local msvc=(i686-pc-windows-msvc i686-linux-gnu -fgnuc-version=4.2.1 -fno-ms-compatibility)
    compile_for "${msvc[@]}" "$@"
    # This function of MSVC's runtime is typeid, which throws for a class compiled with /GR-.
    compile_for "${msvc[@]}" -DCCSCHED_DROPIN_NAMES=0 "$@"
    [[ $(llvm-nm -u "$object") != *__RTtypeid* ]] || die "typeid is left in: $*"
}

# from_make TEXT: expands TEXT with the variables of the tests' makefiles.
from_make() { make --silent --eval "print: ; @echo $1" print; }

check_dropins() {
    local object=$PWD/dropin.o header folder version flags
    need_debian clang llvm g++-{aarch64-linux-gnu,arm-linux-gnueabihf,i686-linux-gnu}
    cd "$ROOT/ffi-tests" || die "no folder"
    for header in ../dropin/*/*Scheduler.h; do
        folder=${header%/*}
        version=$(from_make "\$(lastword \$(foreach name,\$(sort \$(filter dropin_folder.%,\$(.VARIABLES))), \
            \$(if \$(filter $folder,\$(\$(name))),\$(name:dropin_folder.%=%))))")
        [[ $version ]] || die "ffi-tests/dropin/tests.mk has no stand-in engine for $folder"
        read -ra flags < <(from_make "\$(dropin_flags.$version) \$(dropin_language.$version)")
        # With some game code behind it, for the templates of the header.
        compile_for_each_abi "${flags[@]}" -include "$folder"/*Scheduler.cpp dropin/game/macros.cpp
        echo "compiled, not run: ${folder#../}"
    done
}
