add_library(crosscheck_options INTERFACE)
target_include_directories(crosscheck_options INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_options(crosscheck_options INTERFACE
  -Wall -Wextra -Wpedantic
  # Designated initialisers leave fields at their defaults on purpose.
  -Wno-missing-field-initializers
  # g++ 12 reports both inside the standard library's own string and optional code.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # Later ones take a reference into KCL's heap for one into the temporary handle that gave it.
  $<$<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,13>>:-Wno-dangling-reference>
  $<$<BOOL:${CROSSCHECK_WARNINGS_AS_ERRORS}>:-Werror>
  ${CROSSCHECK_EXTRA_FLAGS})
# The same numbers and text as on x86-64, where `char` has a sign and `a * b + c` rounds twice.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(crosscheck_options INTERFACE -fsigned-char -ffp-contract=off)
endif()
if(APPLE)
  include(${CMAKE_CURRENT_LIST_DIR}/macos.cmake)
endif()

# With CMAKE_UNITY_BUILD each folder is one translation unit, which parses the headers once.
function(crosscheck_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# crosscheck_layer(NAME PUBLIC libraries... [PRIVATE libraries...]) builds src/NAME.
function(crosscheck_layer name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  if(NOT sources)
    add_library(crosscheck_${name} INTERFACE)
    target_link_libraries(crosscheck_${name} INTERFACE ${ARG_PUBLIC})
    return()
  endif()
  add_library(crosscheck_${name} STATIC ${sources})
  target_link_libraries(crosscheck_${name} PUBLIC crosscheck_options ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  crosscheck_group_by_folder(crosscheck_${name} ${sources})
  if(CROSSCHECK_PRECOMPILE AND name STREQUAL "base")
    target_precompile_headers(crosscheck_base PRIVATE ${PROJECT_SOURCE_DIR}/cmake/common_headers.h)
  elseif(CROSSCHECK_PRECOMPILE)
    target_precompile_headers(crosscheck_${name} REUSE_FROM crosscheck_base)
  endif()
  set_property(GLOBAL APPEND PROPERTY CROSSCHECK_LAYERS ${name})
endfunction()
