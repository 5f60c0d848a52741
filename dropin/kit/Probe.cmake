# Asks the game's compiler for its platform.

set(ccsched_probe_source "${CMAKE_CURRENT_LIST_DIR}/rust-target.c.in")

# Sets `targets` to the matching Rust target, which has a ? for each part that is unknown, or to
# several in a build for several processors. Sets `android_api` to the API level, if there is one.
# `language` is C or CXX, and the probe is compiled in `folder`.
function(ccsched_probe language folder targets android_api)
  string(REPLACE "CXX" "cpp" extension ${language})
  string(TOLOWER "${extension}" extension)
  configure_file("${ccsched_probe_source}" "${folder}/target.${extension}" COPYONLY)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  # Link-time optimisation would leave the text unreadable.
  if(NOT MSVC)
    set(CMAKE_${language}_FLAGS "${CMAKE_${language}_FLAGS} -fno-lto")
  endif()
  try_compile(ccsched_probe_built "${folder}" "${folder}/target.${extension}"
    COPY_FILE "${folder}/target.bin")
  ccsched_read_probe("${folder}/target.bin" rust-target facts)
  set(${targets} "${facts}" PARENT_SCOPE)
  ccsched_read_probe("${folder}/target.bin" android-api facts)
  set(${android_api} "${facts}" PARENT_SCOPE)
endfunction()

# Sets `result` to each VALUE that the compiled probe spells as FACT[VALUE].
function(ccsched_read_probe file fact result)
  set(found "")
  if(ccsched_probe_built)
    file(STRINGS "${file}" found REGEX "${fact}\\[")
  endif()
  string(REGEX MATCHALL "${fact}\\[[a-z0-9_?-]+\\]" found "${found}")
  string(REGEX REPLACE "${fact}\\[([a-z0-9_?-]+)\\]" "\\1" found "${found}")
  list(REMOVE_DUPLICATES found)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()
