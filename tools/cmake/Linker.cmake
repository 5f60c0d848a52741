# The game's compiler does the linking. This sets:
#   compiler        its command, which has several words if it is wrapped, as in CXX="ccache g++"
#   linker          the same as one program, which is all that rustc takes
#   platform_flags  the game's flags that choose the platform and the linker

set(syntax UNIX_COMMAND)
if(CMAKE_HOST_WIN32)
  set(syntax WINDOWS_COMMAND)
endif()
set(prefix CMAKE_${ccsched_language})

set(linker "${${prefix}_COMPILER}")
separate_arguments(arguments ${syntax} "${${prefix}_COMPILER_ARG1}")
set(compiler "${linker}" ${arguments})
if(arguments AND CMAKE_HOST_WIN32)
  file(WRITE "${PROJECT_BINARY_DIR}/linker.cmd" "@\"${linker}\" ${${prefix}_COMPILER_ARG1} %*\n")
  set(linker "${PROJECT_BINARY_DIR}/linker.cmd")
elseif(arguments)
  string(REPLACE "'" "'\\''" words "${compiler}")
  string(REPLACE ";" "' '" words "${words}")
  # Only a copy can be given permissions.
  file(WRITE "${PROJECT_BINARY_DIR}/probe/linker" "#!/bin/sh\nexec '${words}' \"$@\"\n")
  file(COPY "${PROJECT_BINARY_DIR}/probe/linker" DESTINATION "${PROJECT_BINARY_DIR}"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(linker "${PROJECT_BINARY_DIR}/linker")
endif()

separate_arguments(platform_flags ${syntax} "${${prefix}_FLAGS} ${CMAKE_SHARED_LINKER_FLAGS}")
list(FILTER platform_flags INCLUDE REGEX "^(-m32$|-mfloat-abi=|--target=|--sysroot=|-fuse-ld=)")
if(${prefix}_COMPILER_TARGET AND ${prefix}_COMPILER_ID MATCHES "Clang")
  list(APPEND platform_flags "--target=${${prefix}_COMPILER_TARGET}")
endif()
if(CMAKE_SYSROOT)
  list(APPEND platform_flags "--sysroot=${CMAKE_SYSROOT}")
endif()
