#include "cli/docs/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "support/program.h"

namespace crosscheck::test::docs {
namespace {

constexpr std::string_view kExamplesHeading = "\nExamples:\n";
constexpr std::string_view kClusterMarker = "cluster";
constexpr std::string_view kFolderMarker = "in: ";
constexpr std::string_view kWriteMarker = "write: ";
constexpr std::string_view kEditMarker = "edit: ";
constexpr std::string_view kNotRunMarker = "not run: ";

std::string problem(const Page& page, int line, std::string_view text) {
  return fmt::format("{}:{}: {}\n", page.name, line, text);
}

bool runs_without_cluster(const Block& block) {
  return block.marker.empty() || block.marker.starts_with(kFolderMarker);
}

bool changes_file(const Block& block) {
  return block.marker.starts_with(kWriteMarker) || block.marker.starts_with(kEditMarker);
}

/// A reader's checkout, with a home folder of its own and crosscheck on `PATH`.
class Checkout {
 public:
  explicit Checkout(fs::path kubeconfig) : kubeconfig_(std::move(kubeconfig)) {
    fs::create_directories(top() / "build");
    fs::copy(source_directory() / "examples", top() / "examples", fs::copy_options::recursive);
    for (const char* name : {"crosscheck", "kubectl-crosscheck"})
      fs::create_symlink(program_path(), top() / "build" / name);
    const ProcessResult made =
        run("git init -qb main && echo /build > .gitignore && git add . && "
            "git config user.name reader && git config user.email reader@example.org && git commit -qm Start && "
            "git update-ref refs/remotes/origin/main HEAD",
            top());
    if (made.status != 0) throw Error("cannot make a git repository: " + made.out);
  }

  fs::path top() const { return folder_.path() / "checkout"; }

  /// Both output streams are in `out`, as on a terminal.
  ProcessResult run(const std::string& command, const fs::path& directory) const {
    const fs::path home = folder_.path() / "home";
    return run_process({.arguments = {"bash", "-o", "pipefail", "-c", "exec 2>&1\n" + command},
                        .directory = directory,
                        .environment = {{"PATH", (top() / "build").string() + ':' + environment_variable("PATH")},
                                        {"HOME", home},
                                        {"XDG_CONFIG_HOME", home},
                                        {"CROSSCHECK_CACHE_DIR", home / "cache"},
                                        {"KUBECONFIG", kubeconfig_.empty() ? home / "none" : kubeconfig_},
                                        {"KUBERNETES_SERVICE_HOST", ""}}});
  }

 private:
  TemporaryFolder folder_;
  fs::path kubeconfig_;
};

/// Does what the reader would do in an editor: types in a new file, or makes the change that a `diff` block shows.
std::string change_file(const Page& page, const Block& block, const Checkout& checkout) {
  const fs::path file = checkout.top() / block.marker.substr(block.marker.find(' ') + 1);
  if (block.marker.starts_with(kWriteMarker)) {
    fs::create_directories(file.parent_path());
    write_file_atomically(file, join(block.lines, "\n") + '\n');
    return {};
  }
  std::string before = "\n";
  std::string after = "\n";
  for (const std::string& line : block.lines) {
    const std::string text = (line.empty() ? line : line.substr(1)) + '\n';
    if (!line.starts_with('+')) before += text;
    if (!line.starts_with('-')) after += text;
  }
  std::string text = fs::exists(file) ? '\n' + read_file(file) : "";
  const std::size_t at = text.find(before);
  if (at == std::string::npos || at != text.rfind(before)) {
    return problem(page, block.line, "the file does not have these lines exactly once");
  }
  write_file_atomically(file, text.replace(at, before.size(), after).substr(1));
  return {};
}

std::string run_block(const Page& page, const Block& block, const Checkout& checkout) {
  std::string problems;
  fs::path directory = checkout.top();
  if (block.marker.starts_with(kFolderMarker)) directory /= block.marker.substr(kFolderMarker.size());
  const bool shows_output = block.language == "console";
  for (const ShellCommand& command : commands_of(block)) {
    if (command.text.starts_with("cd ") && !has_substring(command.text, "&&")) {
      directory /= split(command.text, ' ')[1];
      continue;
    }
    if (!shows_output && crosscheck_calls(command.text).empty()) continue;
    if (!fs::is_directory(directory)) return problems + problem(page, command.line, "`cd` names no folder");
    const ProcessResult result = checkout.run(command.text, directory);
    if (result.status != command.status) {
      problems += problem(page, command.line, fmt::format("exit status {}, after:\n{}", result.status, result.out));
    } else if (shows_output && !shows(command.shown, result.out)) {
      problems += problem(page, command.line, "the output is:\n" + result.out);
    }
  }
  return problems;
}

const ProcessResult& help_for(std::vector<std::string> command) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, ProcessResult> known;
  command.emplace_back("--help");
  const std::lock_guard lock(mutex);
  if (!known.contains(command)) known[command] = run_crosscheck(command);
  return known.at(command);
}

/// What is wrong with the arguments of one call, going by `--help`.
std::string fault_of_call(const std::vector<std::string>& words) {
  const auto is_name = [](const std::string& word) { return word[0] >= 'a' && word[0] <= 'z'; };
  if (words.empty() || !is_name(words[0])) return {};
  std::vector<std::string> command{words[0]};
  const bool is_group = has_substring(help_for(command).out, "\nCommands:\n");
  if (is_group && words.size() > 1 && is_name(words[1])) command.push_back(words[1]);
  const ProcessResult& help = help_for(command);
  if (help.status != 0) return fmt::format("there is no command `{}`", join(command, " "));
  // An example in the help is no proof that its flags exist.
  const std::string options = help.out.substr(0, help.out.find(kExamplesHeading));
  const std::string listed = replace_all(replace_all(options, ",", " "), "\n", " ");
  for (const std::string& word : words) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag.size() > 1 && flag[0] == '-' && !has_substring(listed, ' ' + flag + ' ')) {
      return fmt::format("`{}` has no flag {}", join(command, " "), flag);
    }
  }
  return {};
}

/// A command for each reader of the file: crosscheck.yaml's sections are read only by the commands that use them.
std::vector<std::string> readers_of(const Block& sample) {
  const auto has_key = [&](std::string_view key) {
    return std::any_of(sample.lines.begin(), sample.lines.end(), [&](auto& line) { return line.starts_with(key); });
  };
  if (has_key("kustomizations:")) return {"crosscheck deliver export --to flux -f sample.yaml"};
  if (!has_key("version: 1") && !has_key("# crosscheck.yaml")) return {};
  std::vector<std::string> readers{"crosscheck validate --offline --config sample.yaml examples/orders-db.yaml"};
  if (has_key("drift:")) readers.emplace_back("crosscheck drift --config sample.yaml -f ../drift");
  if (has_key("cluster_groups:")) {
    // With no clusters the plan fails anyway, so look at what it blames.
    readers.emplace_back(
        "echo 'kind: Config' > empty; crosscheck deliver plan --config sample.yaml -f ../delivery/delivery.yaml "
        "--kubeconfig empty > said 2>&1; "
        "if grep -B1 sample.yaml: said && ! grep -q 'no kubeconfig context matches' said; then exit 2; fi");
  }
  return readers;
}

}  // namespace

std::vector<Page> manual() {
  std::vector<fs::path> files{source_directory() / "README.md"};
  for (const fs::path& file : list_files(source_directory() / "docs", true)) {
    if (file.extension() == ".md") files.push_back(file);
  }
  if (fs::exists(source_directory() / "SKILL.md")) files.push_back(source_directory() / "SKILL.md");
  std::vector<Page> pages;
  pages.reserve(files.size());
  for (const fs::path& file : files)
    pages.push_back(parse_page(file.lexically_relative(source_directory()), read_file(file)));
  return pages;
}

std::string check_links(const Page& page, const fs::path& root) {
  std::string problems;
  for (const auto& [line, target] : page.link_targets) {
    if (has_substring(target, "://")) continue;
    const std::vector<std::string_view> parts = split(target, '#');
    const fs::path file = (root / page.name).parent_path() / parts[0];
    if (!parts[0].empty() && !fs::exists(file)) {
      problems += problem(page, line, fmt::format("there is no file {}", parts[0]));
    } else if (parts.size() > 1 &&
               !(parts[0].empty() ? page : parse_page({}, read_file(file))).anchors.contains(std::string(parts[1]))) {
      problems += problem(page, line, "there is no heading for " + target);
    }
  }
  return problems;
}

std::string check_flags(const Page& page) {
  std::string problems;
  std::vector<Passage> passages = page.inline_code;
  for (const Block& block : page.blocks) {
    if (!runs_without_cluster(block) && !changes_file(block) && block.marker != kClusterMarker &&
        !block.marker.starts_with(kNotRunMarker)) {
      problems += problem(page, block.line,
                          "a marker is `cluster`, `in: FOLDER`, `write: FILE`, `edit: FILE` or `not run: REASON`");
    }
    for (const ShellCommand& command : commands_of(block)) passages.push_back({command.line, command.text});
    const auto has_prompt = [](const std::string& line) { return line.starts_with("$ crosscheck"); };
    if (block.language != "console" && std::any_of(block.lines.begin(), block.lines.end(), has_prompt)) {
      problems += problem(page, block.line, "a block with prompts must be `console`");
    }
  }
  for (const auto& [line, text] : passages) {
    for (const std::vector<std::string>& call : crosscheck_calls(text)) {
      if (const std::string fault = fault_of_call(call); !fault.empty()) problems += problem(page, line, fault);
    }
  }
  return problems;
}

std::string check_help_examples(std::string_view command, std::string_view help) {
  const std::size_t start = help.find(kExamplesHeading);
  const std::string_view examples = start == std::string_view::npos ? "" : help.substr(start + kExamplesHeading.size());
  const Page page = parse_page(fmt::format("{} --help", command), fmt::format("```sh\n{}```", examples));
  const bool has_example = has_substring(examples, fmt::format("crosscheck {}", command));
  return has_example ? check_flags(page) : problem(page, 1, "there is no example of the command");
}

std::string check_samples(const Page& page) {
  std::string problems;
  for (const Block& block : page.blocks) {
    const std::vector<std::string> readers = block.language == "yaml" ? readers_of(block) : std::vector<std::string>();
    if (readers.empty()) continue;
    const Checkout checkout({});
    const fs::path platform = checkout.top() / "examples/platform";
    write_file_atomically(platform / "sample.yaml", join(block.lines, "\n"));
    // A sample may well make the examples fail, but not be refused.
    const int worst = has_substring(readers[0], "export") ? 0 : 1;
    for (const std::string& reader : readers) {
      const ProcessResult result = checkout.run(reader, platform);
      if (result.status > worst) problems += problem(page, block.line, reader + " says:\n" + result.out);
    }
  }
  return problems;
}

std::string check_commands(const Page& page, const fs::path& kubeconfig) {
  const auto is_run = [&](const Block& block) {
    return (kubeconfig.empty() ? runs_without_cluster(block) : block.marker == kClusterMarker) &&
           !commands_of(block).empty();
  };
  if (std::none_of(page.blocks.begin(), page.blocks.end(), is_run)) return {};
  const Checkout checkout(kubeconfig);
  std::string problems;
  for (const Block& block : page.blocks) {
    if (changes_file(block)) problems += change_file(page, block, checkout);
    if (is_run(block)) problems += run_block(page, block, checkout);
  }
  return problems;
}

}  // namespace crosscheck::test::docs
