# What `cmake --install` lays down. No file of it holds the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program

install(TARGETS crosscheck)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/to-install)
file(CREATE_LINK crosscheck ${PROJECT_BINARY_DIR}/to-install/kubectl-crosscheck SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/to-install/kubectl-crosscheck TYPE BIN)
install(PROGRAMS share/completions/kubectl_complete-crosscheck TYPE BIN)

install(FILES share/completions/bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME crosscheck)
install(FILES share/completions/zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _crosscheck)
install(FILES share/completions/fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME crosscheck.fish)

add_custom_command(OUTPUT to-install/crosscheck.1
  COMMAND crosscheck completion man --output to-install/crosscheck.1
  DEPENDS crosscheck
  VERBATIM)
add_custom_target(crosscheck_manual ALL DEPENDS to-install/crosscheck.1)
install(FILES ${PROJECT_BINARY_DIR}/to-install/crosscheck.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(DIRECTORY share/schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/crosscheck)
install(FILES SKILL.md DESTINATION ${CMAKE_INSTALL_DATADIR}/crosscheck)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/crosscheck)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/crosscheck)

# The library

install(TARGETS crosscheck_archive)
install(DIRECTORY include/crosscheck TYPE INCLUDE)

# Sets CROSSCHECK_LINKED_FILES to the libraries that the archive needs, as found on this machine, and
# CROSSCHECK_LINKED_NAMES to their names. Those that are only headers need nothing.
block(PROPAGATE CROSSCHECK_LINKED_FILES CROSSCHECK_LINKED_NAMES)
  set(CROSSCHECK_LINKED_FILES "")
  get_target_property(links crosscheck_archive LINK_LIBRARIES)
  list(REMOVE_ITEM links Threads::Threads ${CMAKE_DL_LIBS})
  foreach(link IN LISTS links)
    get_target_property(type ${link} TYPE)
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      get_target_property(file ${link} LOCATION)
      list(APPEND CROSSCHECK_LINKED_FILES ${file})
    endif()
  endforeach()
  list(TRANSFORM CROSSCHECK_LINKED_FILES REPLACE "^.*/lib([^/]+)\\.(a|tbd|dylib|so[.0-9]*)$" "\\1" OUTPUT_VARIABLE CROSSCHECK_LINKED_NAMES)
endblock()

file(RELATIVE_PATH CROSSCHECK_LIBDIR_TO_INCLUDEDIR ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_package_config_file(cmake/crosscheck-config.cmake.in to-install/crosscheck-config.cmake
  INSTALL_DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/crosscheck
  NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(to-install/crosscheck-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/to-install/crosscheck-config.cmake
  ${PROJECT_BINARY_DIR}/to-install/crosscheck-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/crosscheck)
