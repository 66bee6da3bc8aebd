# The programs that bench/compare.py needs besides crosscheck.
add_custom_target(benchmarks)
foreach(name empty_program kcl_benchmark)
  add_executable(${name} EXCLUDE_FROM_ALL bench/${name}/main.cpp)
  add_dependencies(benchmarks ${name})
endforeach()
target_link_libraries(kcl_benchmark PRIVATE crosscheck_kcl)
# So that they cannot stop compiling unnoticed.
add_dependencies(tests benchmarks)
