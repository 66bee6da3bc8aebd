#include "support/program.h"
#include "base/files.h"

namespace crosscheck::test {

fs::path source_directory() { return CROSSCHECK_SOURCE_DIR; }

fs::path program_path() {
  const std::string other = environment_variable("CROSSCHECK_TEST_PROGRAM");
  return other.empty() ? fs::read_symlink("/proc/self/exe").parent_path() / "crosscheck" : fs::path(other);
}

ProcessResult run_crosscheck(const std::vector<std::string>& arguments, const fs::path& directory,
                             const std::string& input) {
  Invocation invocation{.arguments = {program_path().string()}, .directory = directory, .input = input};
  invocation.arguments.insert(invocation.arguments.end(), arguments.begin(), arguments.end());
  return run_process(invocation);
}

}  // namespace crosscheck::test
