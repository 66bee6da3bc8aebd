# Every library is a distribution package. Start-up is most of a render, so those that ship an
# archive are linked statically; libcurl and libarchive are opened with dlopen on first use.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_program(CROSSCHECK_PKG_CONFIG NAMES pkgconf pkg-config)

find_path(CROSSCHECK_RAPIDJSON_INCLUDE rapidjson/reader.h REQUIRED)

# Sets `files` to the libraries that `pkg-config --libs ARGUMENTS...` names, with `suffix`, or to nothing if one is
# missing. CMake's own module asks a dozen more questions, and each takes seconds on Abseil's graph.
function(crosscheck_library_files suffix)
  execute_process(COMMAND ${CROSSCHECK_PKG_CONFIG} --libs ${ARGN} OUTPUT_VARIABLE flags ERROR_QUIET)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  list(FILTER flags INCLUDE REGEX "^-l")
  list(TRANSFORM flags REPLACE "^-l:lib(.*)\\.a$" "-l\\1")
  list(TRANSFORM flags REPLACE "^-l" "")
  list(REMOVE_ITEM flags atomic dl m pthread rt)
  # An archive must come after all that use it, so the last mention counts.
  list(REVERSE flags)
  list(REMOVE_DUPLICATES flags)
  set(files "")
  foreach(name IN LISTS flags)
    unset(file)
    find_library(file NAMES lib${name}${suffix} NO_CACHE)
    if(NOT file)
      set(files "")
      break()
    endif()
    list(PREPEND files ${file})
  endforeach()
  return(PROPAGATE files)
endfunction()

# crosscheck_find_library(NAME LIBRARY [MODULE]) defines dep::NAME. The pkg-config MODULE says what the library needs in
# turn, as newer releases of RE2 need Abseil. If not all of that comes as archives, the shared libraries are linked.
function(crosscheck_find_library name library)
  set(files "")
  if(ARGN AND CROSSCHECK_PKG_CONFIG)
    crosscheck_library_files(.a --static ${ARGN})
    if(NOT files)
      crosscheck_library_files(${CMAKE_SHARED_LIBRARY_SUFFIX} ${ARGN})
    endif()
  endif()
  if(NOT files)
    find_library(CROSSCHECK_${name}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
    set(files ${CROSSCHECK_${name}_LIBRARY})
  endif()
  list(POP_FRONT files file)
  add_library(dep::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(dep::${name} PROPERTIES IMPORTED_LOCATION ${file} INTERFACE_LINK_LIBRARIES "${files}")
endfunction()

crosscheck_find_library(crypto crypto libcrypto)
crosscheck_find_library(nghttp2 nghttp2)
crosscheck_find_library(pcre2 pcre2-8)
crosscheck_find_library(re2 re2 re2)
crosscheck_find_library(toml tomlplusplus)
crosscheck_find_library(utf8proc utf8proc)
crosscheck_find_library(yaml yaml)
crosscheck_find_library(zlib z)
target_compile_definitions(dep::toml INTERFACE TOML_HEADER_ONLY=0 TOML_SHARED_LIB=1)
