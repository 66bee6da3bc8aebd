cmake_minimum_required(VERSION 3.25)
project(crosscheck VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Validate, deliver and drift-check Crossplane and Flux platforms")

option(CROSSCHECK_WARNINGS_AS_ERRORS "Stop the build at a compiler warning" OFF)
option(CROSSCHECK_FUZZERS "Define the libFuzzer programs (target `fuzzers`); needs clang" OFF)
option(CROSSCHECK_SELF_CONTAINED "In a release build, link the C++ runtime into the program" ON)
option(CROSSCHECK_STATIC "Define the program that needs no library at all (target `crosscheck_static`)" OFF)
option(CROSSCHECK_PRECOMPILE "Compile the common headers once; ccache then stores nothing" OFF)
option(CROSSCHECK_INSTALL "Define the install rules" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Define the test programs (target `tests`)" ON)
endif()
set(CROSSCHECK_EXTRA_FLAGS "" CACHE STRING "More compiler flags for this project's own targets, as a list")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

# The architecture: a layer includes only what it links to, which `scripts/check-layers` checks.
crosscheck_layer(base PUBLIC fmt::fmt Threads::Threads PRIVATE dep::crypto dep::utf8proc)
crosscheck_layer(doc PUBLIC crosscheck_base PRIVATE dep::yaml)
target_include_directories(crosscheck_doc SYSTEM PRIVATE ${CROSSCHECK_RAPIDJSON_INCLUDE})
crosscheck_layer(kube PUBLIC crosscheck_doc)
crosscheck_layer(secrets PUBLIC crosscheck_kube PRIVATE dep::re2)
crosscheck_layer(report PUBLIC crosscheck_secrets)
crosscheck_layer(net PUBLIC crosscheck_report PRIVATE dep::nghttp2 dep::zlib ${CMAKE_DL_LIBS})
crosscheck_layer(packages PUBLIC crosscheck_net)
crosscheck_layer(kcl PUBLIC crosscheck_net PRIVATE dep::re2 dep::pcre2 dep::utf8proc dep::yaml dep::toml)
crosscheck_layer(cel PUBLIC crosscheck_report PRIVATE dep::re2 dep::utf8proc)
crosscheck_layer(gotemplate PUBLIC crosscheck_report PRIVATE dep::re2 dep::utf8proc)
crosscheck_layer(schema PUBLIC crosscheck_cel crosscheck_packages PRIVATE dep::re2 dep::zlib)
crosscheck_layer(compose PUBLIC crosscheck_kcl crosscheck_gotemplate crosscheck_schema PRIVATE dep::re2 dep::zlib dep::utf8proc dep::toml)
crosscheck_layer(policy PUBLIC crosscheck_gotemplate crosscheck_schema PRIVATE dep::re2)
crosscheck_layer(flux PUBLIC crosscheck_report PRIVATE dep::re2)
crosscheck_layer(delivery PUBLIC crosscheck_flux PRIVATE dep::re2)
crosscheck_layer(workspace PUBLIC crosscheck_compose crosscheck_flux)
crosscheck_layer(analysis PUBLIC crosscheck_workspace crosscheck_policy crosscheck_flux PRIVATE dep::re2)
crosscheck_layer(checks PUBLIC crosscheck_analysis crosscheck_delivery PRIVATE dep::re2)
# The commands. None includes another.
crosscheck_layer(validate PUBLIC crosscheck_checks)
crosscheck_layer(testrun PUBLIC crosscheck_checks)
crosscheck_layer(explore PUBLIC crosscheck_checks)
crosscheck_layer(diff PUBLIC crosscheck_checks)
crosscheck_layer(why PUBLIC crosscheck_checks)
crosscheck_layer(assist PUBLIC crosscheck_checks)
crosscheck_layer(inspect PUBLIC crosscheck_compose)
crosscheck_layer(drift PUBLIC crosscheck_net PRIVATE dep::re2)
crosscheck_layer(deliver PUBLIC crosscheck_delivery crosscheck_net PRIVATE dep::re2)
# The adapters. They decide nothing.
crosscheck_layer(library PUBLIC crosscheck_validate crosscheck_deliver crosscheck_drift)
crosscheck_layer(lsp PUBLIC crosscheck_validate crosscheck_assist)
crosscheck_layer(cli PUBLIC crosscheck_library crosscheck_lsp crosscheck_testrun crosscheck_explore crosscheck_diff crosscheck_why crosscheck_inspect PRIVATE CLI11::CLI11 dep::re2)

# CLI11 is slow to compile and gains nothing from optimisation.
set_source_files_properties(src/cli/arguments.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
set_source_files_properties(src/library/version.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS CROSSCHECK_VERSION="${PROJECT_VERSION}")

include(cmake/program.cmake)

include(cmake/embed.cmake)
include(cmake/library.cmake)
if(CROSSCHECK_STATIC)
  include(cmake/static_program.cmake)
endif()
if(CROSSCHECK_INSTALL)
  include(cmake/install.cmake)
endif()
if(CROSSCHECK_INSTALL AND PROJECT_IS_TOP_LEVEL AND NOT APPLE)
  include(cmake/package.cmake)
endif()

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  include(cmake/tests.cmake)
  include(cmake/benchmarks.cmake)
endif()
if(CROSSCHECK_FUZZERS)
  include(cmake/fuzz.cmake)
endif()
