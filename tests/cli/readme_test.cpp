#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {

TEST_CASE("the README shows what the program prints") {
  constexpr std::string_view kOpening = "```console\n";
  constexpr std::string_view kPrompt = "$ crosscheck ";
  const std::string readme = read_file(source_directory() / "README.md");
  const std::size_t start = readme.find(kOpening);
  REQUIRE(start != std::string::npos);
  const std::string_view rest = std::string_view(readme).substr(start + kOpening.size());
  std::string output;
  for (const std::string_view line : split_lines(rest.substr(0, rest.find("```")))) {
    if (line.starts_with(kPrompt)) {
      const std::vector<std::string_view> words = split(line.substr(kPrompt.size()), ' ');
      output = '\n' + run_crosscheck({words.begin(), words.end()}, source_directory()).out;
    } else if (!line.empty() && line != "...") {
      CHECK_CONTAINS(output, '\n' + std::string(line) + '\n');
    }
  }
}

}  // namespace crosscheck::test
