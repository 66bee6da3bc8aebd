# Run by cpack on the staged files: where Debian's rules differ from those of other prefixes.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
execute_process(COMMAND gzip -9n "${share}/man/man1/crosscheck.1" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${share}/doc/crosscheck/LICENSE")
file(WRITE "${share}/doc/crosscheck/copyright"
  "crosscheck is licensed under the Apache License, version 2.0: /usr/share/common-licenses/Apache-2.0\n")
