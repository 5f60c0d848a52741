# Gives the targets ccsched::static, ccsched::shared and ccsched::ccsched. Cargo does the
# building, always optimised, so one library serves every configuration. See docs/platforms.md.
#
# The Gradle plugin of the engine's Android templates picks CMake 3.6, so use nothing newer.
cmake_minimum_required(VERSION 3.6...3.25)

file(READ "${CMAKE_CURRENT_LIST_DIR}/Cargo.toml" manifest)
string(REGEX MATCH "\nrust-version = \"([0-9.]+)\"" _ "${manifest}")
set(ccsched_oldest_rust "${CMAKE_MATCH_1}")
string(REGEX MATCH "\nversion = \"([0-9.]+)\"" _ "${manifest}")
project(ccsched VERSION "${CMAKE_MATCH_1}" LANGUAGES NONE)

# Use a compiler that the game has chosen: its toolchain file may name only one of the two.
if(CMAKE_CXX_COMPILER_LOADED OR (CMAKE_CXX_COMPILER AND NOT CMAKE_C_COMPILER))
  set(ccsched_language CXX)
else()
  set(ccsched_language C)
endif()
enable_language(${ccsched_language})

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" ccsched_top_level)
option(CCSCHED_INSTALL "Build both libraries by default, and install them" ${ccsched_top_level})
set(CCSCHED_RUST_TARGET "" CACHE STRING "The Rust target; empty means the compiler's own")
set(CCSCHED_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

include(tools/cmake/Rust.cmake)
include(tools/cmake/Libraries.cmake)
include(tools/cmake/ccschedImport.cmake)

ccsched_import(GLOBAL
  INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include"
  LIB_DIR "${PROJECT_BINARY_DIR}"
  BIN_DIR "${PROJECT_BINARY_DIR}"
  STATIC "${ccsched_static}"
  SHARED "${ccsched_shared}"
  SONAME "${ccsched_soname}"
  IMPLIB "${ccsched_implib}"
  SYSTEM_LIBS ${ccsched_system_libs})
add_dependencies(ccsched::static ccsched_build_static)
if(ccsched_shared)
  add_dependencies(ccsched::shared ccsched_build_shared)
endif()
set(ccsched_DROPIN_DIR "${PROJECT_SOURCE_DIR}/dropin" CACHE INTERNAL "")

if(CCSCHED_INSTALL)
  include(tools/cmake/Install.cmake)
endif()
