# Asks the game's compiler for its platform, sets ccsched_target to the matching Rust target, and
# says what to change if Rust does not support that platform. `host` is Rust's own platform.

include(dropin/kit/Probe.cmake)
ccsched_probe(${ccsched_language} "${PROJECT_BINARY_DIR}/probe" found android_api)

if(CCSCHED_RUST_TARGET)
  set(ccsched_target "${CCSCHED_RUST_TARGET}")
elseif(found MATCHES "(armv7|i686)-apple")
  message(FATAL_ERROR "ccsched has no library for Apple's 32-bit processors. Drop armv7 and i386, "
    "as with:\n  -DCMAKE_OSX_ARCHITECTURES=arm64\n")
elseif(found MATCHES ";")
  message(FATAL_ERROR "ccsched builds for one processor at a time, not for ${found}. Set "
    "CMAKE_OSX_ARCHITECTURES to one, and join the results with lipo.")
elseif(found MATCHES "^[^?]+$" AND (CMAKE_CROSSCOMPILING OR NOT host MATCHES "musl"))
  set(ccsched_target "${found}")
elseif(NOT CMAKE_CROSSCOMPILING)
  set(ccsched_target "${host}")
else()
  message(FATAL_ERROR "ccsched does not know the Rust target for this compiler. Set "
    "CCSCHED_RUST_TARGET to a line of `rustc --print target-list`.")
endif()

# Below this level the link would fail on functions that Rust's standard library calls.
if(android_api AND android_api LESS 21)
  message(FATAL_ERROR "ccsched needs Android API level 21 or later, and this build is for level "
    "${android_api}. Set PROP_MIN_SDK_VERSION=21 in gradle.properties, or minSdkVersion 21 in "
    "build.gradle. Without Gradle, pass -DANDROID_PLATFORM=android-21.")
endif()

# Such a game links, so this is no error, but it must not be offered to an older system.
if(ccsched_target MATCHES "apple-ios")
  foreach(variable CMAKE_OSX_DEPLOYMENT_TARGET CMAKE_XCODE_ATTRIBUTE_IPHONEOS_DEPLOYMENT_TARGET)
    if(${variable} AND ${variable} VERSION_LESS 10)
      message(WARNING "ccsched needs iOS 10 or later. Raise ${variable}, which is ${${variable}}.")
    endif()
  endforeach()
endif()

# Rust's ready-made standard library for the web is compiled without atomics.
get_directory_property(options COMPILE_OPTIONS)
if(ccsched_target MATCHES "emscripten" AND
    "${CMAKE_${ccsched_language}_FLAGS};${options}" MATCHES "-pthread|USE_PTHREADS")
  message(FATAL_ERROR "ccsched cannot be linked with Emscripten's -pthread. Build without threads, "
    "or use swap.py --convert, which leaves web builds on the engine's own scheduler.")
endif()
