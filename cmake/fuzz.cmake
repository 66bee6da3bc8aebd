# One libFuzzer program for each folder of fuzz/. Target `fuzzers` builds them all; ctest replays their seeds.
enable_testing()
add_custom_target(fuzzers)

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
