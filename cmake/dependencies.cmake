# Every library is a distribution package. Start-up is most of a render, so those that ship an
# archive are linked statically; libcurl and libarchive are opened with dlopen on first use.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)

find_path(CROSSCHECK_RAPIDJSON_INCLUDE rapidjson/reader.h REQUIRED)

function(crosscheck_find_library name library)
  find_library(CROSSCHECK_${name}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
  add_library(dep::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(dep::${name} PROPERTIES IMPORTED_LOCATION ${CROSSCHECK_${name}_LIBRARY})
endfunction()

crosscheck_find_library(crypto crypto)
crosscheck_find_library(nghttp2 nghttp2)
crosscheck_find_library(pcre2 pcre2-8)
crosscheck_find_library(re2 re2)
crosscheck_find_library(toml tomlplusplus)
crosscheck_find_library(utf8proc utf8proc)
crosscheck_find_library(yaml yaml)
crosscheck_find_library(zlib z)
target_compile_definitions(dep::toml INTERFACE TOML_HEADER_ONLY=0 TOML_SHARED_LIB=1)
