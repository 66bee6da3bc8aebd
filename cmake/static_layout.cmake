# Run by cpack on the staged files. The tarball gets the static program, and so runs anywhere. The .deb keeps the
# ordinary one, which takes the system's security fixes for glibc and libcurl.
if(NOT CPACK_CROSSCHECK_STATIC_PROGRAM)
  return()
endif()

set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
file(COPY_FILE "${CPACK_CROSSCHECK_STATIC_PROGRAM}.licences.txt" "${prefix}/share/doc/crosscheck/licences.txt")
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  file(COPY_FILE "${CPACK_CROSSCHECK_STATIC_PROGRAM}" "${prefix}/bin/crosscheck")
endif()
