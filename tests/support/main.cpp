#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <csignal>
#include <cstdlib>

#include "base/files.h"

int main(int argc, char** argv) {
  // Property tests are repeatable, and no test reads or fills the user's cache.
  setenv("RC_PARAMS", "seed=1", 0);
  const crosscheck::TemporaryFolder cache;
  setenv("CROSSCHECK_CACHE_DIR", cache.path().c_str(), 1);
  // Nor does one ask a registry or a catalogue that is not on this machine.
  setenv("CROSSCHECK_MIRRORS", "*=off", 1);
  std::signal(SIGPIPE, SIG_IGN);
  return doctest::Context(argc, argv).run();
}
