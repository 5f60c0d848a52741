# The traces and the drop-in tests, for a machine that builds for itself but cannot use
# ffi-tests/Makefile, which needs GNU's tools. The workflow runs it on macOS and with MSVC.
#
#   cmake -S tools/cross/native -B build && cmake --build build && ctest --test-dir build -C Debug
cmake_minimum_required(VERSION 3.16)
project(ccsched_native_tests CXX)
set(CMAKE_CXX_STANDARD 17)
enable_testing()
find_package(Threads REQUIRED)
find_program(SH sh REQUIRED)

get_filename_component(root ../../.. ABSOLUTE)
set(tests "${root}/ffi-tests")
add_subdirectory("${root}" ccsched)
link_libraries(ccsched::static Threads::Threads)
include_directories("${tests}/support")
if(MSVC)
  # The stand-in engines use GNU's attributes.
  file(WRITE "${PROJECT_BINARY_DIR}/attributes.h" "#define __attribute__(list)\n")
  add_compile_options(/utf-8 /bigobj /Zc:__cplusplus "/FI${PROJECT_BINARY_DIR}/attributes.h")
endif()

set(sources reader words arguments main output player c_backend)
list(TRANSFORM sources REPLACE ".+" "${tests}/replayer/\\0.cpp")
add_executable(replay ${sources})
add_test(NAME traces COMMAND "${SH}" "${tests}/replayer/check-traces" "" $<TARGET_FILE:replay>)

# A drop-in's folder, its stand-in, its STANDIN_VERSION and its game files, as in dropin/tests.mk.
function(test_dropin folder standin version)
  file(GLOB dropin "${root}/dropin/${folder}/*.cpp")
  set(game scheduler selectors extras lifecycle cpp11 threads ${ARGN})
  list(TRANSFORM game REPLACE ".+" "${tests}/dropin/game/\\0.cpp")
  set(engine "${tests}/dropin/engine")
  add_executable(dropin-${version}
    ${dropin} ${game} "${engine}/${standin}/engine.cpp" "${engine}/standin.cpp")
  target_include_directories(dropin-${version}
    PRIVATE "${root}/dropin/${folder}" "${engine}/${standin}")
  target_compile_definitions(dropin-${version} PRIVATE STANDIN_VERSION=${version})
  add_test(NAME dropin-${folder} COMMAND dropin-${version})
endfunction()

test_dropin(2.1.3-2.2.6 2.x 226 cocos2)
test_dropin(3.2-3.7.1 3.x 302 cocos3 timers)
test_dropin(3.16-4.0 3.x 400 cocos3 timers)
test_dropin(axmol axmol 1000 cocos3 timers)
