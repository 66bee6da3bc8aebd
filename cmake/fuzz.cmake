# One libFuzzer program for each folder of fuzz/. Target `fuzzers` builds them all, and `core_fuzzers` those that CI has
# time for; ctest replays their seeds.
enable_testing()
add_custom_target(fuzzers)
add_custom_target(core_fuzzers)

function(crosscheck_fuzzer name layer)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL fuzz/entry.cpp fuzz/${name}/target.cpp ${ARGN})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${name} PRIVATE crosscheck_${layer})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
  file(GLOB seeds CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/fuzz/${name}/seeds/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds})
endfunction()

crosscheck_fuzzer(cel cel)
crosscheck_fuzzer(duration base)
# Crossplane's field paths are one file of `compose`, which would bring every language with it.
crosscheck_fuzzer(field_path doc src/compose/objects/field_path.cpp)
crosscheck_fuzzer(gotemplate gotemplate)
crosscheck_fuzzer(kcl kcl)
# So would the rest of `lsp`.
crosscheck_fuzzer(lsp doc src/lsp/buffers.cpp src/lsp/frames.cpp src/lsp/positions.cpp src/lsp/uri.cpp)
crosscheck_fuzzer(yaml doc)
set_target_properties(fuzz_field_path fuzz_lsp PROPERTIES UNITY_BUILD OFF)

crosscheck_fuzzer(layers net)
crosscheck_fuzzer(masking secrets)
crosscheck_fuzzer(names net)
target_link_libraries(fuzz_names PRIVATE dep::re2)

get_property(core DIRECTORY PROPERTY TESTS)
list(FILTER core INCLUDE REGEX "^fuzz_")
add_dependencies(core_fuzzers ${core})
set_tests_properties(${core} PROPERTIES LABELS core_fuzzer)

crosscheck_fuzzer(assist assist)
crosscheck_fuzzer(envsubst flux)

# These take YAML, which is changed a value at a time.
add_library(fuzz_documents OBJECT EXCLUDE_FROM_ALL fuzz/documents.cpp fuzz/files.cpp)
target_include_directories(fuzz_documents PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_documents PRIVATE crosscheck_doc)
crosscheck_fuzzer(downloads analysis $<TARGET_OBJECTS:fuzz_documents>)
crosscheck_fuzzer(flux_tree flux $<TARGET_OBJECTS:fuzz_documents>)
crosscheck_fuzzer(functions compose $<TARGET_OBJECTS:fuzz_documents>)
crosscheck_fuzzer(python_project compose $<TARGET_OBJECTS:fuzz_documents>)
crosscheck_fuzzer(repository validate $<TARGET_OBJECTS:fuzz_documents>)
target_link_libraries(fuzz_repository PRIVATE crosscheck_testrun)
crosscheck_fuzzer(schemas compose $<TARGET_OBJECTS:fuzz_documents>)
