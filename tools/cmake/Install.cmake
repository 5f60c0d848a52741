# The installed tree, which is also what `make dist` packs.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

foreach(dir BINDIR DATADIR INCLUDEDIR LIBDIR)
  file(RELATIVE_PATH ${dir} "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_${dir}}")
endforeach()
file(RELATIVE_PATH up "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" up "${up}")
set(package_to_prefix "../../${up}")
set(pkgconfig_to_prefix "../${up}")
string(REPLACE ";" " " system_libs "${ccsched_system_libs}")

set(out "${PROJECT_BINARY_DIR}")
configure_file(tools/cmake/ccsched.pc.in package/ccsched.pc @ONLY)
configure_file(tools/cmake/ccschedConfig.cmake.in package/ccschedConfig.cmake @ONLY)
write_basic_package_version_file("${out}/package/ccschedConfigVersion.cmake"
  COMPATIBILITY SameMajorVersion)
install(FILES "${out}/package/ccsched.pc" DESTINATION "${LIBDIR}/pkgconfig")
install(FILES "${out}/package/ccschedConfig.cmake" "${out}/package/ccschedConfigVersion.cmake"
  tools/cmake/ccschedImport.cmake DESTINATION "${LIBDIR}/cmake/ccsched")

install(FILES "${out}/${ccsched_static}" DESTINATION "${LIBDIR}")
if(ccsched_implib)
  install(FILES "${out}/${ccsched_implib}" DESTINATION "${LIBDIR}")
  install(PROGRAMS "${out}/${ccsched_shared}" DESTINATION "${BINDIR}")
elseif(ccsched_soname)
  string(REPLACE ".${PROJECT_VERSION_MAJOR}" ".${PROJECT_VERSION}" full_name "${ccsched_soname}")
  install(PROGRAMS "${out}/${ccsched_shared}" DESTINATION "${LIBDIR}" RENAME "${full_name}")
  set(link "${CMAKE_COMMAND}" -E create_symlink)
  execute_process(COMMAND ${link} "${full_name}" "${out}/package/${ccsched_soname}")
  execute_process(COMMAND ${link} "${ccsched_soname}" "${out}/package/${ccsched_shared}")
  install(FILES "${out}/package/${ccsched_soname}" "${out}/package/${ccsched_shared}"
    DESTINATION "${LIBDIR}")
elseif(ccsched_shared)
  install(PROGRAMS "${out}/${ccsched_shared}" DESTINATION "${LIBDIR}")
endif()

install(DIRECTORY include/ DESTINATION "${INCLUDEDIR}")
install(DIRECTORY dropin DESTINATION "${DATADIR}/ccsched" PATTERN swap.py EXCLUDE)
install(PROGRAMS dropin/swap.py DESTINATION "${DATADIR}/ccsched/dropin")
install(FILES tools/player/SchedulerPlayer.cpp DESTINATION "${DATADIR}/ccsched/player")
install(FILES benches/game/SchedulerBenchmark.cpp DESTINATION "${DATADIR}/ccsched/benches/game")
install(FILES LICENSE README.md DESTINATION "${DATADIR}/doc/ccsched")
install(DIRECTORY docs DESTINATION "${DATADIR}/doc/ccsched")

file(WRITE "${out}/package/name" "ccsched-${PROJECT_VERSION}-${ccsched_target}\n")
