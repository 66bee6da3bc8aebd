# `cpack` makes a tarball and a .deb of what cmake/install.cmake installs.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
string(TOLOWER "crosscheck-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "crosscheck <crosscheck@example.invalid>" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
"Checks KCL, compositions, schemas and policy before merge, with no Docker;
plans and applies Flux Kustomizations; and shows drift in managed resources.
Includes a kubectl plugin and a static C++ library.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees neither the libraries that src/net opens on first use nor the programs that we run.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, git, libarchive13, libcurl4")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "kustomize | kubectl | kubernetes-client, helm, bubblewrap")
set(CPACK_CROSSCHECK_LINKED_FILES ${CROSSCHECK_LINKED_FILES})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake ${CMAKE_CURRENT_LIST_DIR}/static_layout.cmake)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/debian_recommends.cmake)

include(CPack)
