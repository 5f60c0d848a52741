# Builds the libraries into PROJECT_BINARY_DIR, and sets their file names: ccsched_static,
# ccsched_shared, ccsched_soname and ccsched_implib. A name is empty where there is no such file.

set(ccsched_static libccsched.a)
set(ccsched_soname "")
set(ccsched_implib "")
set(link_args "")
set(elf FALSE)
set(environment --unset=MAKEFLAGS "RUSTC=${CCSCHED_RUSTC}")
if(ccsched_target MATCHES "windows")
  set(ccsched_shared ccsched.dll)
  set(ccsched_implib libccsched.dll.a)
  if(ccsched_target MATCHES "msvc")
    set(ccsched_static ccsched.lib)
    set(ccsched_implib ccsched.dll.lib)
  endif()
elseif(ccsched_target MATCHES "apple")
  # Cargo's build scripts run on the Mac, so they must not get Xcode's SDKROOT for a phone. They do
  # need one, since Xcode's own linker has no default and Rust before 1.91 gives it none.
  if(CMAKE_HOST_APPLE)
    execute_process(COMMAND xcrun --sdk macosx --show-sdk-path
      OUTPUT_VARIABLE mac_sdk OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment "SDKROOT=${mac_sdk}")
  endif()
  set(system IPHONEOS)
  set(ccsched_shared "")
  if(ccsched_target MATCHES "darwin")
    set(system MACOSX)
    set(ccsched_shared libccsched.dylib)
    set(ccsched_soname libccsched.${PROJECT_VERSION_MAJOR}.dylib)
    set(link_args "-Wl,-install_name,@rpath/${ccsched_soname}")
  endif()
  if(CMAKE_OSX_DEPLOYMENT_TARGET)
    list(APPEND environment "${system}_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
  endif()
elseif(ccsched_target MATCHES "emscripten")
  set(ccsched_shared "")
else()
  set(elf TRUE)
  set(ccsched_shared libccsched.so)
  # An APK holds only files that end in .so; build.rs sets that soname.
  if(NOT ccsched_target MATCHES "android")
    set(ccsched_soname libccsched.so.${PROJECT_VERSION_MAJOR})
    set(link_args "-Wl,-soname,${ccsched_soname}")
  endif()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/Linker.cmake")

set(watch "")
if(NOT CMAKE_VERSION VERSION_LESS 3.12)
  set(watch CONFIGURE_DEPENDS)
endif()
file(GLOB_RECURSE sources ${watch} "${PROJECT_SOURCE_DIR}/src/*")
list(APPEND sources Cargo.toml Cargo.lock build.rs)
set(cargo "${CMAKE_COMMAND}" -E env ${environment} "${CCSCHED_CARGO}" rustc --lib --release --locked
  --no-default-features --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml"
  --target "${ccsched_target}" --target-dir "${CCSCHED_CARGO_TARGET_DIR}")
# Cargo would look for this file only from the folder that it runs in.
list(APPEND cargo --config "${PROJECT_SOURCE_DIR}/.cargo/config.toml")
# That file has this flag too, but a RUSTFLAGS in the environment would override it there.
set(frame_pointers -Cforce-frame-pointers=yes)
set(built "${CCSCHED_CARGO_TARGET_DIR}/${ccsched_target}/release")
set(copy "${CMAKE_COMMAND}" -E copy)
set(all "")
if(CCSCHED_INSTALL)
  set(all ALL)
endif()

if(elf AND CMAKE_HOST_UNIX AND CMAKE_OBJCOPY)
  list(APPEND sources tools/packaging/hide-symbols)
  set(finish COMMAND "${CMAKE_COMMAND}" -E env "OBJCOPY=${CMAKE_OBJCOPY}" "AR=${CMAKE_AR}"
    sh "${PROJECT_SOURCE_DIR}/tools/packaging/hide-symbols" "${built}/${ccsched_static}"
    "${ccsched_static}" ${compiler} ${platform_flags})
else()
  set(finish COMMAND ${copy} "${built}/${ccsched_static}" .)
endif()
add_custom_command(OUTPUT "${ccsched_static}" DEPENDS ${sources}
  COMMAND ${cargo} --crate-type staticlib -- ${frame_pointers} ${finish}
  COMMENT "Building ${ccsched_static} with cargo" USES_TERMINAL VERBATIM)
add_custom_target(ccsched_build_static ${all} DEPENDS "${PROJECT_BINARY_DIR}/${ccsched_static}")

if(ccsched_shared)
  # For MSVC and Apple, rustc finds the linker and its flags itself.
  set(rustc_flags "")
  if(NOT ccsched_target MATCHES "msvc|apple")
    list(APPEND link_args ${platform_flags})
    set(rustc_flags "-Clinker=${linker}")
  endif()
  foreach(argument ${link_args})
    list(APPEND rustc_flags "-Clink-arg=${argument}")
  endforeach()
  set(finish "")
  foreach(file ${ccsched_shared} ${ccsched_implib})
    list(APPEND finish COMMAND ${copy} "${built}/${file}" .)
  endforeach()
  if(ccsched_soname)
    list(APPEND finish COMMAND ${copy} "${ccsched_shared}" "${ccsched_soname}")
  endif()
  add_custom_command(OUTPUT ${ccsched_shared} ${ccsched_soname} ${ccsched_implib} DEPENDS ${sources}
    COMMAND ${cargo} --crate-type cdylib -- ${frame_pointers} ${rustc_flags} ${finish}
    COMMENT "Building ${ccsched_shared} with cargo" USES_TERMINAL VERBATIM)
  add_custom_target(ccsched_build_shared ${all} DEPENDS "${PROJECT_BINARY_DIR}/${ccsched_shared}")
endif()
