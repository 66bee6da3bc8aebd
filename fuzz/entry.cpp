#include "fuzz/target.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  crosscheck::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
