# Finds Rust, and sets ccsched_target and ccsched_system_libs. Whatever is missing stops the
# configuration with the command that installs it.

find_program(CCSCHED_CARGO cargo PATHS ENV CARGO_HOME "$ENV{HOME}/.cargo" "$ENV{USERPROFILE}/.cargo"
  PATH_SUFFIXES bin NO_CMAKE_FIND_ROOT_PATH DOC "Rust's build tool")
get_filename_component(cargo_dir "${CCSCHED_CARGO}" DIRECTORY)
find_program(CCSCHED_RUSTC rustc HINTS "${cargo_dir}" NO_CMAKE_FIND_ROOT_PATH DOC "Rust's compiler")
execute_process(COMMAND "${CCSCHED_CARGO}" --version RESULT_VARIABLE no_cargo OUTPUT_QUIET)
execute_process(COMMAND "${CCSCHED_RUSTC}" -vV OUTPUT_VARIABLE about)
if(no_cargo OR NOT about MATCHES "host: ([^\r\n]+).*release: ([0-9.]+)")
  message(FATAL_ERROR "ccsched is built by cargo, and no working cargo was found. Install Rust "
    "${ccsched_oldest_rust} or later from https://rustup.rs, or set CCSCHED_CARGO to cargo's path.")
endif()
set(host "${CMAKE_MATCH_1}")
set(rust_version "${CMAKE_MATCH_2}")

include("${CMAKE_CURRENT_LIST_DIR}/Platform.cmake")
message(STATUS "ccsched: Rust ${rust_version} for ${ccsched_target}")

if(ccsched_target MATCHES "emscripten" AND ccsched_oldest_rust VERSION_LESS 1.93)
  # The first Rust whose standard library unwinds by WebAssembly's own exceptions.
  set(ccsched_oldest_rust 1.93)
endif()
if(rust_version VERSION_LESS ccsched_oldest_rust)
  message(FATAL_ERROR "ccsched needs Rust ${ccsched_oldest_rust} or later, not ${rust_version}. "
    "Run:\n  rustup update\n")
endif()

# An empty static library shows that the target is installed, and what its standard library needs.
file(WRITE "${PROJECT_BINARY_DIR}/probe/empty.rs" "")
execute_process(
  COMMAND "${CCSCHED_RUSTC}" --target "${ccsched_target}" --crate-type staticlib
    --print native-static-libs --color never "${PROJECT_BINARY_DIR}/probe/empty.rs"
    -o "${PROJECT_BINARY_DIR}/probe/empty.a"
  RESULT_VARIABLE failed ERROR_VARIABLE report)
file(REMOVE "${PROJECT_BINARY_DIR}/probe/empty.a")
if(failed)
  message(FATAL_ERROR "Rust cannot build for ${ccsched_target}. Run:\n"
    "  rustup target add ${ccsched_target}\nrustc said:\n${report}")
endif()
string(REGEX MATCH "native-static-libs: ([^\r\n]*)" _ "${report}")
string(REPLACE " " ";" ccsched_system_libs "${CMAKE_MATCH_1}")
# The C runtime and the unwinder are the game's choice: naming them would break -static, /MT and
# /MDd, and an NDK before r23 has no libunwind for most processors.
list(FILTER ccsched_system_libs EXCLUDE REGEX "^(-l(c|System|gcc.*)|/defaultlib:.*|msvcrt.lib)$")
if(ccsched_target MATCHES "android")
  list(FILTER ccsched_system_libs EXCLUDE REGEX "^-lunwind$")
endif()
list(REMOVE_DUPLICATES ccsched_system_libs)
if(ccsched_target MATCHES "emscripten")
  list(APPEND ccsched_system_libs -fwasm-exceptions)
endif()
