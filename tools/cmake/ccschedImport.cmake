# Defines the targets, for a build from source and for an installed copy alike.
function(ccsched_import)
  cmake_parse_arguments(arg "GLOBAL" "INCLUDE_DIR;LIB_DIR;BIN_DIR;STATIC;SHARED;SONAME;IMPLIB"
    "SYSTEM_LIBS" ${ARGN})
  set(scope "")
  if(arg_GLOBAL)
    set(scope GLOBAL)
  endif()

  add_library(ccsched::static STATIC IMPORTED ${scope})
  set_target_properties(ccsched::static PROPERTIES
    IMPORTED_LOCATION "${arg_LIB_DIR}/${arg_STATIC}"
    INTERFACE_LINK_LIBRARIES "${arg_SYSTEM_LIBS}")
  set(kinds static)

  if(arg_SHARED)
    list(APPEND kinds shared)
    add_library(ccsched::shared SHARED IMPORTED ${scope})
    if(arg_IMPLIB)
      set_target_properties(ccsched::shared PROPERTIES
        IMPORTED_LOCATION "${arg_BIN_DIR}/${arg_SHARED}"
        IMPORTED_IMPLIB "${arg_LIB_DIR}/${arg_IMPLIB}")
    else()
      if(NOT arg_SONAME)
        set(arg_SONAME "${arg_SHARED}")
      endif()
      set_property(TARGET ccsched::shared PROPERTY IMPORTED_LOCATION "${arg_LIB_DIR}/${arg_SONAME}")
      if(APPLE)
        set(arg_SONAME "@rpath/${arg_SONAME}")
      endif()
      set_property(TARGET ccsched::shared PROPERTY IMPORTED_SONAME "${arg_SONAME}")
    endif()
  endif()

  foreach(kind ${kinds})
    set_property(TARGET ccsched::${kind} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${arg_INCLUDE_DIR}")
    if(MSVC)
      # Undoes the c of /EHsc, by which no exception could come out of ccsched_tick.
      set(option "$<$<COMPILE_LANGUAGE:CXX>:/EHc->")
      if(CMAKE_VERSION VERSION_LESS 3.11)
        # Its Visual Studio generators cannot tell the languages apart.
        set(option /EHc-)
      endif()
      set_property(TARGET ccsched::${kind} PROPERTY INTERFACE_COMPILE_OPTIONS "${option}")
    endif()
  endforeach()

  set(default static)
  if(BUILD_SHARED_LIBS AND arg_SHARED)
    set(default shared)
  endif()
  add_library(ccsched::ccsched INTERFACE IMPORTED ${scope})
  set_property(TARGET ccsched::ccsched PROPERTY INTERFACE_LINK_LIBRARIES ccsched::${default})
endfunction()
