# One test program for each layer, from tests/LAYER. Target `tests` builds them all.
enable_testing()
find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

function(crosscheck_test_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  # The tests' own code is not worth the optimiser's time.
  target_compile_options(${target} PRIVATE -O0)
  crosscheck_group_by_folder(${target} ${ARGN})
endfunction()

# Tests in the doctest suite "cluster" start a kube-apiserver, and run as a ctest test of their own.
function(crosscheck_add_tests layer)
  add_test(NAME ${layer} COMMAND ${layer}_tests --test-suite-exclude=cluster)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} uses REGEX "(TEST_SUITE[A-Z_]*|test_suite)\\(\"cluster\"")
    if(uses)
      add_test(NAME ${layer}_cluster COMMAND ${layer}_tests --test-suite=cluster)
      set_tests_properties(${layer}_cluster PROPERTIES LABELS cluster RESOURCE_LOCK api_servers)
      return()
    endif()
  endforeach()
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/support/*.cpp)
add_library(crosscheck_test_support STATIC EXCLUDE_FROM_ALL)
crosscheck_test_sources(crosscheck_test_support ${support_sources})
set_source_files_properties(tests/support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(tests/support/program.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "CROSSCHECK_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
target_include_directories(crosscheck_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(crosscheck_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(crosscheck_test_support PUBLIC crosscheck_net doctest::doctest rapidcheck)

add_custom_target(tests)
get_property(layers GLOBAL PROPERTY CROSSCHECK_LAYERS)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests EXCLUDE_FROM_ALL)
    crosscheck_test_sources(${layer}_tests ${sources})
    add_dependencies(tests ${layer}_tests)
    crosscheck_add_tests(${layer} ${sources})
    if(layer STREQUAL "cli")
      # These run the program as a user would, and link none of it.
      target_link_libraries(cli_tests PRIVATE crosscheck_test_support)
      add_dependencies(cli_tests crosscheck)
    else()
      target_link_libraries(${layer}_tests PRIVATE crosscheck_test_support crosscheck_${layer})
    endif()
  endif()
endforeach()
# These compare the library's results with the program's.
add_dependencies(library_tests crosscheck)

# A real editor drives the language server.
add_test(NAME lsp_neovim COMMAND nvim --clean --headless -l ${PROJECT_SOURCE_DIR}/tests/lsp/neovim.lua $<TARGET_FILE:crosscheck>)
set_tests_properties(lsp_neovim PROPERTIES LABELS editor)

# Installs this build elsewhere, then uses the program and the library from there.
if(CROSSCHECK_INSTALL)
  add_dependencies(tests crosscheck_archive crosscheck_manual)
  add_test(NAME install COMMAND ${PROJECT_SOURCE_DIR}/tests/install/run ${PROJECT_BINARY_DIR})
  set_tests_properties(install PROPERTIES ENVIRONMENT
    "CMAKE=${CMAKE_COMMAND};CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")
endif()
