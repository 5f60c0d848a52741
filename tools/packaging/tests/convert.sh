# shellcheck shell=bash
# swap.py --convert on made-up games, by each build system that it edits.

swap() { python3 "$ROOT/dropin/swap.py" "$@"; }

# made_up_engine STANDIN SCHEDULER_FOLDER: the tests' stand-in, with a "stock" scheduler that does
# nothing, and a game in ./main.cpp that says which scheduler it was compiled for.
made_up_engine() {
    local engine=${2%/base} class=Scheduler
    [[ $1 == 3.x ]] || class=CCScheduler
    mkdir -p "$engine"
    cp -r "$ROOT/ffi-tests/dropin/engine/$1/." "$engine"
    cp "$ROOT"/ffi-tests/dropin/engine/standin.* "$engine/.."
    cat >"$2/CCScheduler.h" <<END
#include "standin.h"
namespace cocos2d { struct $class { void update(float); }; }
END
    printf '#include "CCScheduler.h"\nvoid cocos2d::%s::update(float) {}\n' $class >"$2/CCScheduler.cpp"
    cat >main.cpp <<END
#include "CCScheduler.h"
#include <stdio.h>
int main() {
    cocos2d::$class scheduler;
    scheduler.update(1);
#ifdef CCSCHED_DROPIN
    puts("drop-in");
#else
    puts("stock");
#endif
}
END
}

# says TEXT COMMAND...
says() {
    local output
    output=$("${@:2}" 2>&1) || die "${*:2} failed:"$'\n'"$output"
    [[ $output == *"$1"* ]] || die "${*:2} did not say '$1':"$'\n'"$output"
}

# compiled_by COMMAND...: prints the names of the objects that it makes.
compiled_by() {
    touch before
    quietly "$@"
    find . -name '*.o' -newer before ! -path '*/probe/*' -printf '%f\n'
}

# records PROGRAM: whether the environment can make it record.
records() {
    rm -f play.txt
    CCSCHED_RECORD=$PWD/play.txt "$1" >/dev/null
    [[ -s play.txt ]]
}

cmake_game() {
    made_up_engine 3.x cocos2d/cocos/base
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.6)
project(game CXX)
set(CMAKE_CXX_STANDARD 11)
include_directories(cocos2d cocos2d/cocos cocos2d/cocos/base)
add_subdirectory(earlier)
add_subdirectory(cocos2d/cocos)
add_executable(game $<TARGET_OBJECTS:earlier>)
target_link_libraries(game cocos2d)
END
    # This includes the engine's header without linking the engine, as parts of 3.0 to 3.2 do.
    mkdir earlier
    echo 'add_library(earlier OBJECT ../main.cpp)' >earlier/CMakeLists.txt
    echo 'add_library(cocos2d base/CCScheduler.cpp support.cpp ../standin.cpp)' \
        >cocos2d/cocos/CMakeLists.txt
    # The rest of the stand-in needs more than this stock scheduler has.
    printf '#include "CCScheduler.h"\n#ifdef CCSCHED_DROPIN\n#include "engine.cpp"\n#endif\n' \
        >cocos2d/cocos/support.cpp
}

test_a_converted_cmake_game_builds_from_a_clone_without_rust() {
    local commit=(git -c user.name=test -c user.email=test@example.invalid commit -m test)
    mkdir game
    (
        cd game || die "no folder"
        cmake_game
        printf '%s\n' lib/ '*.a' '*.lib' 'prebuilt/' 'include/' '*.cmake' '*.txt' '!CMakeLists.txt' >.gitignore
        quietly git init
        quietly swap . --convert --use 3.16-4.0
        quietly git add -A
        prints '' git ls-files --others --ignored --exclude-standard
        quietly "${commit[@]}"
        if git grep -IF -e "$ROOT" -e "$PWD"; then die "an absolute path was committed"; fi
    )
    quietly git clone game 'a clone'
    rm -rf game
    without_rust
    says 'has the drop-in scheduler, for shipping' cmake -S 'a clone' -B build
    quietly cmake --build build
    prints drop-in build/game
    if records build/game; then die "a shipping build records"; fi
    quietly cmake build -DCCSCHED_EXPERIMENTS=ON
    prints CCScheduler.cpp.o compiled_by cmake --build build
    records build/game || die "a build for experiments does not record"
}

test_a_platform_that_is_not_converted_keeps_stock_and_says_so() {
    cmake_game
    quietly swap . --convert --use 3.16-4.0
    says 'STOCK scheduler, because its platform is not converted' \
        cmake -B build -DCCSCHED_RUST_TARGET=aarch64-unknown-linux-gnu
    says 'not converted, and has the STOCK scheduler' cmake --build build
    prints stock build/game

    # A project that the command does not edit, and one in which only the game was converted.
    local compile=(-Wall -Werror -Icocos2d{,/cocos,/cocos/base} main.cpp)
    says 'has the STOCK scheduler' clang++ "${compile[@]}" cocos2d/cocos/base/CCScheduler.cpp -o plain
    prints stock ./plain
    fails_with ccsched_engine_must_have_the_dropin \
        c++ -O2 -DCCSCHED_SWAP=1 "${compile[@]}" build/cocos2d/cocos/libcocos2d.a
}

test_a_converted_makefile() {
    local folder=cocos2dx/proj.linux
    made_up_engine 2.x cocos2dx
    mkdir -p $folder game
    cat >$folder/cocos2dx.mk <<'END'
all:
CXXFLAGS += -MMD -fPIC -DSTANDIN_VERSION=223
INCLUDES += -I$(COCOS_ROOT) -I$(COCOS_ROOT)/cocos2dx
OBJ_DIR := obj
OBJECTS := $(patsubst %.cpp,obj/%.o,$(notdir $(SOURCES)))
VPATH := $(dir $(SOURCES))
-include $(OBJECTS:.o=.d)
obj/%.o: %.cpp
	mkdir -p obj && $(CXX) $(CXXFLAGS) $(INCLUDES) $(DEFINES) -c $< -o $@
END
    cat >$folder/Makefile <<'END'
SOURCES = ../CCScheduler.cpp ../engine.cpp ../../standin.cpp
COCOS_ROOT = ../..
include cocos2dx.mk
all: $(OBJECTS)
	$(CXX) -shared $^ $(STATICLIBS) -o $(COCOS_ROOT)/libcocos2d.so
END
    cat >game/Makefile <<'END'
SOURCES = ../main.cpp
COCOS_ROOT = ..
include ../cocos2dx/proj.linux/cocos2dx.mk
all: $(OBJECTS)
	$(CXX) $^ -L.. -lcocos2d -Wl,-rpath,$(abspath ..) -o game
END
    quietly swap . --convert --use 2.1.3-2.2.6
    quietly make -C $folder
    quietly make -C game
    prints drop-in game/game
    prints '' compiled_by make -C $folder
    prints CCScheduler.o compiled_by make -C $folder CCSCHED_EXPERIMENTS=1
    records game/game || die "a build for experiments does not record"
    prints CCScheduler.o compiled_by make -C $folder
    if records game/game; then die "a shipping build records"; fi
    says 'has the STOCK scheduler' make -n -C $folder CCSCHED_RUST_TARGET=i686-unknown-linux-gnu
}

# The header and Android.mk each choose by themselves, so they must choose alike.
test_the_header_and_android_mk_agree_for_each_abi_and_level() {
    local abi triple level choice module
    made_up_engine 3.x cocos/base
    cat >cocos/Android.mk <<'END'
LOCAL_PATH := $(call my-dir)
include $(CLEAR_VARS)
LOCAL_MODULE := engine
LOCAL_SRC_FILES := base/CCScheduler.cpp
include $(BUILD_STATIC_LIBRARY)
LOCAL_PATH := changed-by-import-module
END
    mkdir -p archive/{include,lib/pkgconfig} android
    touch archive/lib/libccsched.a android/api-level.h
    cp "$ROOT/include/ccsched.h" archive/include
    echo rust_target=armv7-linux-androideabi >archive/lib/pkgconfig/ccsched.pc
    quietly swap . --prebuilt archive --use 3.16-4.0
    while read -r abi triple level choice; do
        says "CCScheduler.h.$choice" \
            clang++ --target="$triple$level" -nostdinc -MM -MG -I. cocos/base/CCScheduler.h
        module='has the STOCK scheduler'
        [[ $choice == stock ]] || module='static ccsched_swap prebuilt/armv7-linux-androideabi/'
        says "$module" ndk_build APP_BUILD_SCRIPT=cocos/Android.mk TARGET_OBJS=obj \
            TARGET_ARCH_ABI="$abi" TARGET_PLATFORM_LEVEL="$level"
    done <<'END'
armeabi-v7a armv7a-linux-androideabi 21 dropin
armeabi-v7a armv7a-linux-androideabi 19 stock
armeabi armv5te-linux-androideabi 21 stock
arm64-v8a aarch64-linux-android 21 stock
END
}

test_an_installed_copy_converts_without_rust() {
    quietly make -C "$ROOT" install PREFIX="$PWD/installed"
    mkdir game
    without_rust
    cd game || die "no folder"
    cmake_game
    fails_with 'Install it from https://rustup.rs' swap . --convert --use 3.16-4.0
    quietly python3 ../installed/share/ccsched/dropin/swap.py . --convert --use 3.16-4.0
    quietly cmake -B build
    quietly cmake --build build
    prints drop-in build/game
}
