# The executable. Start-up is most of a render, and loading libstdc++ costs as much as an empty program, so an
# optimised build takes it into the program, with the two C++ libraries that would load it.

add_executable(crosscheck src/main.cpp)
target_link_libraries(crosscheck PRIVATE crosscheck_cli)

# On macOS the C++ runtime is part of the system.
if(APPLE)
  target_link_options(crosscheck PRIVATE LINKER:-dead_strip LINKER:-dead_strip_dylibs)
  return()
endif()
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CROSSCHECK_SELF_CONTAINED)
  return()
endif()
target_sources(crosscheck PRIVATE src/runtime/fmt.cpp src/runtime/toml.cpp)
target_link_libraries(crosscheck PRIVATE dep::toml)
target_link_options(crosscheck PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed LINKER:--gc-sections)
set_target_properties(crosscheck PROPERTIES UNITY_BUILD OFF)
