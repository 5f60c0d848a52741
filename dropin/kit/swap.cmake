# The engine's CMakeLists.txt calls ccsched_swap with the target that compiles the scheduler. If
# prebuilt/ has a library for this platform, the build gets the drop-in. See README.md.

option(CCSCHED_EXPERIMENTS "Let the environment switch on ccsched's recorder and cures" OFF)
set(ccsched_kit "${CMAKE_CURRENT_LIST_DIR}")
include("${ccsched_kit}/Probe.cmake")

# Chooses the drop-in for all targets in a directory and below it. Some parts of older engines
# include the engine's headers without linking its target.
function(ccsched_choose_dropin directory)
  set_property(DIRECTORY "${directory}" APPEND PROPERTY COMPILE_DEFINITIONS CCSCHED_SWAP=1)
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child ${children})
    ccsched_choose_dropin("${child}")
  endforeach()
endfunction()

# Sets `result` to what Rust's standard library needs of the system.
function(ccsched_system_libraries platform result)
  set(libraries "")
  if(platform MATCHES "windows")
    set(libraries kernel32 ntdll userenv ws2_32 dbghelp)
    if(MSVC)
      list(APPEND libraries legacy_stdio_definitions)
    endif()
  elseif(platform MATCHES "android")
    set(libraries dl log m -Wl,--exclude-libs,libccsched.a)
  elseif(NOT platform MATCHES "apple")
    set(libraries pthread dl m)
  endif()
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

function(ccsched_swap engine)
  set(out "${CMAKE_CURRENT_BINARY_DIR}/ccsched-dropin")
  ccsched_probe(CXX "${out}/probe" platform android_api)
  if(CCSCHED_RUST_TARGET)
    set(platform "${CCSCHED_RUST_TARGET}")
  endif()
  set(library "${ccsched_kit}/prebuilt/${platform}/libccsched.a")
  if(platform MATCHES "msvc")
    set(library "${ccsched_kit}/prebuilt/${platform}/ccsched.lib")
  endif()
  # This file changes when a platform is converted.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${ccsched_kit}/files.txt")

  set(reason "")
  if(CMAKE_VERSION VERSION_LESS 3.7 AND NOT platform MATCHES "android")
    set(reason "ccsched needs CMake 3.7 to reach all of the game's targets")
  elseif(platform MATCHES "^$|[?;]|emscripten|(armv7|i686)-apple")
    set(reason "ccsched has no library for this platform (${platform})")
  elseif(android_api AND android_api LESS 21)
    set(reason "ccsched needs Android API level 21, and this build is for level ${android_api}")
  elseif(NOT EXISTS "${library}")
    set(reason "its platform is not converted. To convert it, run swap.py with --target ${platform}")
  endif()
  if(reason)
    message(STATUS "ccsched: this build has the STOCK scheduler, because ${reason}.")
    return()
  endif()

  # On Android the scheduler's header makes the same choice by itself.
  if(NOT platform MATCHES "android")
    ccsched_choose_dropin("${CMAKE_SOURCE_DIR}")
    set_property(TARGET ${engine} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS CCSCHED_SWAP=1)
  endif()
  # These are properties, since target_link_libraries refuses to mix its two forms.
  ccsched_system_libraries(${platform} system)
  foreach(side "" INTERFACE_)
    set_property(TARGET ${engine} APPEND PROPERTY ${side}LINK_LIBRARIES "${library}" ${system})
    set_property(TARGET ${engine} APPEND PROPERTY ${side}INCLUDE_DIRECTORIES "${ccsched_kit}/include")
  endforeach()
  if(MSVC)
    # Undoes the c of /EHsc, by which no exception could come out of ccsched_tick.
    set_property(TARGET ${engine} APPEND PROPERTY COMPILE_OPTIONS /EHc-)
  endif()

  # The switch lies in a header that only the drop-in reads. A changed flag would recompile the
  # whole engine.
  set(switch "")
  set(purpose "for shipping")
  if(CCSCHED_EXPERIMENTS)
    set(switch "#define CCSCHED_DROPIN_EXPERIMENTS 1\n")
    set(purpose "for experiments")
  endif()
  file(WRITE "${out}/switch.in" "${switch}")
  configure_file("${out}/switch.in" "${out}/ccsched_switch.h" COPYONLY)
  set_property(TARGET ${engine} APPEND PROPERTY INCLUDE_DIRECTORIES "${out}")
  set_property(TARGET ${engine} APPEND PROPERTY COMPILE_DEFINITIONS CCSCHED_SWAP_SWITCH)
  message(STATUS "ccsched: this build has the drop-in scheduler, ${purpose} (${platform}).")
endfunction()
