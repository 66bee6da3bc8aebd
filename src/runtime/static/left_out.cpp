// A distribution's libcurl speaks protocols that we never ask for, with libraries that do not all come as archives.
// The static program leaves those out. cmake/static_program.cmake lists them.

#include <cstdio>
#include <cstdlib>

extern "C" {

// Stands for each of their functions that is not below.
[[noreturn]] void crosscheck_left_out() {
  std::fputs("crosscheck: internal error: libcurl called a library that the static program leaves out\n", stderr);
  std::_Exit(2);
}

// libcurl starts and stops its SSH library whatever it is used for: libssh2 on Debian, libssh on Ubuntu.
int libssh2_init(int /*flags*/) { return 0; }
void libssh2_exit() {}
int ssh_init() { return 0; }
int ssh_finalize() { return 0; }

// With this answer libcurl refuses a proxy whose name is not ASCII. `net::Url` refuses any other such host.
const char* idn2_check_version(const char* /*least*/) { return nullptr; }
}
