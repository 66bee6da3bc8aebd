#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

// The candidates without their help, then the last line.
std::vector<std::string> offered(std::vector<std::string> words) {
  words.insert(words.begin(), "__complete");
  const ProcessResult result = run_crosscheck(words);
  CHECK(result.status == 0);
  std::vector<std::string> candidates;
  for (const std::string_view line : split_lines(result.out)) candidates.emplace_back(split(line, '\t').front());
  return candidates;
}

std::string offer(std::vector<std::string> words) { return join(offered(std::move(words)), " "); }

std::vector<std::vector<std::string>> commands_in_usage() {
  const std::string usage = run_crosscheck({"--help"}).out;
  std::vector<std::vector<std::string>> commands;
  for (const std::string_view line : split_lines(usage)) {
    if (!line.starts_with("  ")) continue;
    const std::vector<std::string_view> words = split(trim(line.substr(2, 16)), ' ');
    commands.emplace_back(words.begin(), words.end());
  }
  return commands;
}

}  // namespace

TEST_CASE("completion offers commands, flags, choices or files") {
  CHECK(offer({"de"}) == "deliver :4");
  CHECK(offer({"kcl", ""}) == "fmt run test :4");
  CHECK(offer({"help", "sch"}) == "schema :4");
  CHECK(offer({"--v"}) == "--version :4");
  CHECK(offer({"nonsense", ""}) == ":4");
  CHECK(offer({}) == offer({""}));
  CHECK(offer({"validate", "--off"}) == "--offline :4");
  CHECK(offer({"validate", "--fail-on", ""}) == "error warning note :4");
  CHECK(offer({"validate", "--fail-on=w"}) == "warning :4");
  CHECK(offer({"validate", "--format", "j"}) == "json junit :4");
  CHECK(offer({"validate", "--config", ""}) == ":0");
  CHECK(offer({"validate", "--config", "x", "--offline", ""}) == ":0");
  CHECK(offer({"validate", "here", ""}) == ":4");
  CHECK(offer({"lint", "a", "b", ""}) == ":0");
  CHECK(offer({"lint", "--", "--off"}) == ":0");
  CHECK(offer({"completion", "z"}) == "zsh :4");
}

TEST_CASE("completion and the man page have every command, and the flags of its help") {
  const std::string page = run_crosscheck({"completion", "man"}).out;
  CHECK_FALSE(has_substring(page, "@COMMANDS@"));
  const auto commands = commands_in_usage();
  CHECK(commands.size() > 20);
  for (std::vector<std::string> words : commands) {
    const std::size_t start = page.find(".SS \"crosscheck " + join(words, " ") + "\\fR");
    REQUIRE_MESSAGE(start != std::string::npos, join(words, " "));
    const std::string section = replace_all(page.substr(start, page.find("\n.S", start) - start), "\\-", "-");
    words.emplace_back("--help");
    const std::string help = run_crosscheck(words).out;
    words.back() = "--";
    std::vector<std::string> flags = offered(words);
    flags.pop_back();
    for (const std::string& flag : flags) {
      CHECK_CONTAINS(help, flag);
      if (flag != "--help") CHECK_CONTAINS(section, flag);
    }
    CHECK(flags.size() >= 2);
  }
}

TEST_CASE("the bash script completes through the program") {
  const auto reply = [](const std::string& line, const std::string& words) {
    const std::string script = "source <(\"$0\" completion bash); compopt() { echo files; }; COMP_LINE='" + line +
                               "'; COMP_POINT=${#COMP_LINE}; COMP_WORDS=(" + words +
                               "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _crosscheck \"$0\"; echo \"${COMPREPLY[*]}\"";
    return run_process({.arguments = {"bash", "-c", script, program_path()}}).out;
  };
  CHECK(reply("crosscheck kcl ", "crosscheck kcl ''") == "fmt run test\n");
  CHECK(reply("crosscheck validate --fail-on=w", "crosscheck validate --fail-on = w") == "warning\n");
  CHECK(reply("crosscheck validate --var a=b:1 ex", "crosscheck validate --var a = b : 1 ex") == "files\n\n");
}

}  // namespace crosscheck::test
