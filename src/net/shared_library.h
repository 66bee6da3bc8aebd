#pragma once

#include <dlfcn.h>

#include <string>

#include "base/error.h"

namespace crosscheck::net {

// macOS would look for a bare name in the working folder too, which is the repository's.
#ifdef __APPLE__
inline constexpr const char* kCurlFile = "/usr/lib/libcurl.4.dylib";
inline constexpr const char* kArchiveFile = "/usr/lib/libarchive.2.dylib";
#else
inline constexpr const char* kCurlFile = "libcurl.so.4";
inline constexpr const char* kArchiveFile = "libarchive.so.13";
#endif

/// A library that is too slow to load at start-up. It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Throws Error, naming the Debian `package` to install.
  SharedLibrary(const char* file, const char* package) : file_(file), handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) {
      throw Error("cannot load " + file_, {}, std::string("install it; Debian and Ubuntu call the package ") + package);
    }
  }

  template <typename Function>
  Function* find(const char* name) const {
    void* const address = dlsym(handle_, name);
    if (address == nullptr) throw Error(file_ + " is too old: it has no " + name);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string file_;
  void* handle_;
};

}  // namespace crosscheck::net

/// Declares a member that points to the function `name` of the member `library`.
#define CROSSCHECK_IMPORT(name) decltype(::name)* const name = library.find<decltype(::name)>(#name)
