# What macOS needs besides. scripts/macos-dependencies provides the libraries, in CMAKE_PREFIX_PATH.

# The compiler does not look in Homebrew's folders.
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  target_include_directories(crosscheck_options SYSTEM INTERFACE ${prefix}/include)
endforeach()

target_compile_definitions(crosscheck_options INTERFACE
  # std::jthread, before Xcode 26.
  _LIBCPP_ENABLE_EXPERIMENTAL
  # fmt::format in <fmt/core.h>, in the newest releases of fmt.
  FMT_DEPRECATED_HEAVY_CORE)

# Abseil asks CoreFoundation for the time zone.
target_link_libraries(crosscheck_options INTERFACE iconv "-framework CoreFoundation")
