#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/line_diff.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "kcl/format/format.h"
#include "kcl/version.h"
#include "report/finding.h"
#include "workspace/config.h"

namespace crosscheck::cli {
namespace {

/// As in the official tool, a folder means its own `.k` files, and `FOLDER/...` those below it too.
std::vector<fs::path> files_to_format(const std::vector<std::string>& arguments) {
  std::vector<fs::path> files;
  for (const std::string& argument : arguments) {
    const bool recursive = fs::path(argument).filename() == "...";
    fs::path path = recursive ? fs::path(argument).parent_path() : fs::path(argument);
    if (path.empty() && recursive) path = ".";
    std::error_code ignored;
    if (!recursive && !fs::is_directory(path, ignored)) {
      files.push_back(path);
      continue;
    }
    for (const fs::path& file : list_files(path, recursive)) {
      if (file.extension() == ".k") files.push_back(file.lexically_normal());
    }
  }
  std::sort(files.begin(), files.end());
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

class KclFmtCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add("PATH", &paths_, "Files or folders (default .); FOLDER/... includes subfolders, - is standard input");
    options.add("--check", &check_, "Change nothing; show a diff and exit 1 if a file is not formatted");
    options.add("--dry-run", &dry_run_, "Change nothing; list the files that are not formatted and exit 1 if any");
    options.add("--kcl-version", &version_name_,
                "Accept and write only the layout of 0.12.3, 0.12.5 or 0.13 (default: accept any, write 0.13)");
  }

  int run(Sources& sources) override {
    choose_version(sources);
    if (paths_.empty()) paths_ = {"."};
    // Everything is read first, so that a path that is wrong changes nothing.
    std::vector<Input> inputs;
    for (const fs::path& path : files_to_format(paths_)) {
      inputs.push_back({path, sources.add(path == "-" ? "<stdin>" : path.string(), read_file(path))});
    }
    const std::vector<Outcome> outcomes =
        parallel_map(inputs, [&](const Input& input) { return format(input, sources.text(input.file)); });
    int status = kExitClean;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!deliver(inputs[i], outcomes[i], sources)) status = kExitFindings;
    }
    return status;
  }

 private:
  struct Input {
    fs::path path;
    FileId file = 0;
  };
  struct Outcome {
    std::string text;
    report::Findings faults;
  };

  void choose_version(Sources& sources) {
    if (version_name_.empty()) version_name_ = workspace::load_config(sources).kcl_version;
    if (version_name_.empty()) return;
    version_ = kcl::parse_version(version_name_);
    if (!version_)
      throw Error(fmt::format("unknown KCL version `{}`", version_name_), {}, "use 0.12.3, 0.12.5 or 0.13");
  }

  [[nodiscard]] Outcome format(const Input& input, std::string_view text) const {
    const kcl::IndentStyle style = input.path == "-" ? kcl::IndentStyle{} : kcl::indent_style_for(input.path);
    if (!version_ && kcl::is_formatted_by_any_version(text, style)) return {.text = std::string(text)};
    try {
      return {.text = kcl::format_source(input.file, text, version_.value_or(kcl::kLatestVersion), style)};
    } catch (const Error& error) {
      return {.faults = {report::finding_from(error, "kcl/format")}};
    }
  }

  /// Writes or reports one file. Returns whether all is well with it.
  [[nodiscard]] bool deliver(const Input& input, const Outcome& outcome, const Sources& sources) const {
    if (!outcome.faults.empty()) {
      print_findings(outcome.faults, sources);
      return false;
    }
    const bool writes = !check_ && !dry_run_;
    const std::string& name = sources.name(input.file);
    const std::string_view before = sources.text(input.file);
    if (writes && input.path == "-") {
      print(outcome.text);
    } else if (outcome.text != before) {
      if (writes) write_file_atomically(input.path, outcome.text);
      print(check_ ? unified_line_diff(before, outcome.text, name, name + " (formatted)") : name + '\n');
      return writes;
    }
    return true;
  }

  std::vector<std::string> paths_;
  bool check_ = false;
  bool dry_run_ = false;
  std::string version_name_;
  std::optional<kcl::Version> version_;
};

}  // namespace

std::unique_ptr<Command> make_kcl_fmt_command() { return std::make_unique<KclFmtCommand>(); }

}  // namespace crosscheck::cli
