// The static program loads no code. A module of the system that it runs on would bring a second C library, of another
// version, and crash it. The linker sends every way to load one here.

#include <nss.h>

#include <string_view>

#include "runtime/static/linked_functions.h"

namespace crosscheck {

void* open_linked_library(const char* file, int mode) __asm__("__wrap_dlopen");
void* find_linked_function(void* library, const char* name) __asm__("__wrap_dlsym");
void* refuse_glibc_module(const char* file, int mode) __asm__("__wrap___libc_dlopen_mode");

// OpenSSL asks too, for the providers and engines that the system's configuration names.
void* open_linked_library(const char* file, int /*mode*/) {
  static int handle = 0;
  const std::string_view name = file == nullptr ? "" : file;
  return name.starts_with("libcurl.so") || name.starts_with("libarchive.so") ? &handle : nullptr;
}

void* find_linked_function(void* /*library*/, const char* name) { return linked_function(name); }

// Name services and character sets.
void* refuse_glibc_module(const char* /*file*/, int /*mode*/) { return nullptr; }

namespace {

// glibc has these two built in. /etc/nsswitch.conf may name only modules, such as systemd's.
[[gnu::constructor]] void resolve_names_without_modules() { __nss_configure_lookup("hosts", "files dns"); }

}  // namespace
}  // namespace crosscheck
