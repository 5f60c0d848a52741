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

function(ccsched_detect_target host result)
  string(REPLACE "CXX" "cpp" extension ${ccsched_language})
  string(TOLOWER "${extension}" extension)
  set(probe "${PROJECT_BINARY_DIR}/probe")
  configure_file(tools/cmake/rust-target.c.in "${probe}/target.${extension}" COPYONLY)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(ccsched_probe_built "${probe}" "${probe}/target.${extension}"
    COPY_FILE "${probe}/target.bin")
  set(found "")
  if(ccsched_probe_built)
    file(STRINGS "${probe}/target.bin" found REGEX "rust-target\\[")
  endif()
  string(REGEX MATCHALL "rust-target\\[[a-z0-9_?-]+\\]" found "${found}")
  string(REGEX REPLACE "rust-target\\[([a-z0-9_?-]+)\\]" "\\1" found "${found}")
  list(REMOVE_DUPLICATES found)
  if(found MATCHES ";")
    message(FATAL_ERROR "ccsched builds for one processor at a time, not for ${found}. Set "
      "CMAKE_OSX_ARCHITECTURES to one, and join the results with lipo.")
  elseif(found MATCHES "^[^?]+$" AND (CMAKE_CROSSCOMPILING OR NOT host MATCHES "musl"))
    set(${result} "${found}" PARENT_SCOPE)
  elseif(NOT CMAKE_CROSSCOMPILING)
    set(${result} "${host}" PARENT_SCOPE)
  else()
    message(FATAL_ERROR "ccsched does not know the Rust target for this compiler. Set "
      "CCSCHED_RUST_TARGET to a line of `rustc --print target-list`.")
  endif()
endfunction()

set(ccsched_target "${CCSCHED_RUST_TARGET}")
if(NOT ccsched_target)
  ccsched_detect_target("${host}" ccsched_target)
endif()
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
# The C runtime and GCC's unwinder are the game's choice: naming them would break -static and /MT.
list(FILTER ccsched_system_libs EXCLUDE REGEX "^(-l(c|System|gcc.*)|/defaultlib:.*|msvcrt.lib)$")
list(REMOVE_DUPLICATES ccsched_system_libs)
if(ccsched_target MATCHES "emscripten")
  list(APPEND ccsched_system_libs -fwasm-exceptions)
endif()
