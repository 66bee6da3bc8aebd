# crosscheck_static: the objects of the ordinary program, linked again with glibc, libcurl and libarchive inside.
# src/runtime/static holds all that differs.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CROSSCHECK_SELF_CONTAINED)
  message(FATAL_ERROR "CROSSCHECK_STATIC needs a release build with CROSSCHECK_SELF_CONTAINED.")
endif()

block()
  set(folder ${PROJECT_BINARY_DIR}/static)

  # The archives. fmt and toml++ have none, and the ordinary program already has its own copies.
  set(layers crosscheck_cli)
  set(others "")
  crosscheck_collect_links(crosscheck_cli)
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  list(FILTER others INCLUDE REGEX "^dep::")
  list(REMOVE_ITEM others dep::toml)
  foreach(library IN LISTS others)
    get_target_property(file ${library} IMPORTED_LOCATION)
    get_target_property(needs ${library} INTERFACE_LINK_LIBRARIES)
    if(NOT file MATCHES "\\.a$")
      message(FATAL_ERROR "The static program needs ${file} and all that it uses as archives. Debian 12 and 13 have them.")
    endif()
    list(APPEND archives ${file} ${needs})
  endforeach()
  foreach(name IN ITEMS curl ssl archive zstd brotlidec brotlicommon)
    find_library(CROSSCHECK_${name}_ARCHIVE lib${name}.a REQUIRED)
    list(APPEND archives ${CROSSCHECK_${name}_ARCHIVE})
  endforeach()
  list(REMOVE_DUPLICATES archives)

  # The functions that src/net looks up by name.
  file(GLOB_RECURSE sources ${PROJECT_SOURCE_DIR}/src/net/*.cpp)
  set(declarations "")
  set(lookups "")
  foreach(source IN LISTS sources)
    file(READ ${source} text)
    string(REGEX MATCHALL "(CROSSCHECK_IMPORT\\(|find<decltype\\(::)[A-Za-z0-9_]+" names "${text}")
    list(TRANSFORM names REPLACE ".*[(:]" "")
    foreach(name IN LISTS names)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
      string(APPEND declarations "void ${name}();\n")
      string(APPEND lookups "  if (name == \"${name}\") return reinterpret_cast<void*>(&${name});\n")
    endforeach()
  endforeach()
  configure_file(${CMAKE_CURRENT_LIST_DIR}/linked_functions.cpp.in ${folder}/linked_functions.cpp @ONLY)

  # What libcurl wants for Kerberos, LDAP, SSH, RTMP, HTTP/3, cookies and names that are not ASCII.
  execute_process(COMMAND ${CMAKE_NM} --undefined-only --format=just-symbols ${CROSSCHECK_curl_ARCHIVE}
    OUTPUT_VARIABLE unused ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" unused "${unused}")
  list(FILTER unused INCLUDE REGEX "^(gss|GSS|ldap|ber|libssh2|ssh|sftp|RTMP|nghttp3|ngtcp2|psl|idn2)_")
  list(REMOVE_DUPLICATES unused)
  list(TRANSFORM unused REPLACE ".+" "PROVIDE(\\0 = crosscheck_left_out)")
  list(JOIN unused ";\n" unused)
  file(CONFIGURE OUTPUT ${folder}/left_out.ld CONTENT "EXTERN(crosscheck_left_out)\n${unused};\n")

  add_executable(crosscheck_static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:crosscheck> ${folder}/linked_functions.cpp
    src/runtime/static/left_out.cpp src/runtime/static/loader.cpp)
  add_dependencies(crosscheck_static crosscheck)
  target_link_libraries(crosscheck_static PRIVATE crosscheck_options
    -Wl,--start-group ${archives} -Wl,--end-group ${folder}/left_out.ld)
  target_link_options(crosscheck_static PRIVATE -static-pie LINKER:--gc-sections
    LINKER:--wrap=dlopen,--wrap=dlsym,--wrap=__libc_dlopen_mode
    # For the list of licences.
    LINKER:-Map=${folder}/link.map)
  set_target_properties(crosscheck_static PROPERTIES
    OUTPUT_NAME crosscheck RUNTIME_OUTPUT_DIRECTORY ${folder} UNITY_BUILD OFF)
endblock()
